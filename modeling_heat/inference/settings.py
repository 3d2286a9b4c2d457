"""What the predictor needs to know of a model, read from its config without transformers."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..errors import CheckpointError

FORMAT_VERSION = 3  # the newest that this release reads


def check_format(version: object) -> None:
    if not isinstance(version, int) or version > FORMAT_VERSION:
        raise CheckpointError(
            f"This checkpoint has format version {version!r}, and this release reads up to "
            f"version {FORMAT_VERSION}. Upgrade heat-absa to open it."
        )


class ModelSettings(NamedTuple):
    """`HeatConfig` describes each of these. Those with a default are missing from older formats."""

    labels: list[str]
    aspects: list[str]
    aspect_attention: str
    aspect_encoding: str
    detects_mentions: bool
    tags_terms: bool
    mention_threshold: float
    max_passage_tokens: int
    pad_token_id: int
    has_encoder: bool
    language: str | None
    aspect_hints: Mapping[str, list[str]] = {}
    extracts_opinions: bool = False
    reads_context: bool = False
    statement_size: int = 0

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> "ModelSettings":
        """From the content of `config.json`, or the attributes of a `HeatConfig`."""
        check_format(config.get("format_version", 1))
        try:
            labels = [label for _, label in sorted(config["id2label"].items(), key=lambda item: int(item[0]))]
            given = {name: config[name] for name in cls._fields if config.get(name) is not None}
            given |= {"labels": labels, "has_encoder": config.get("encoder_config") is not None}
            given.setdefault("language", None)
            return cls(**given)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise CheckpointError(f"The model's config.json is incomplete ({error}). Copy the model again.") from error
