"""Recipes: a model's settings and how to train it, as validated JSON."""

import dataclasses
import json
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from transformers import PreTrainedConfig, TrainingArguments

from ..errors import HeatError
from ..model.configuration_heat import HeatConfig
from ..model.losses.objective import Objective
from .supervision import Supervision

_FOLDER = Path(__file__).with_name("recipes")
_FROM_DATA = {"format_version", "vocab_size", "pad_token_id", "static_size", "encoder_config", "aspects"}
FLAT_SETTINGS: dict[str, Any] = {
    "static_vectors": str | None,
    "encoder": str | None,
    "encoder_layers": int,
    "encoder_learning_rate": int | float,
    "frozen_layers": int,
}


def _field_names(cls: Any) -> set[str]:
    return {field.name for field in dataclasses.fields(cls)}


def _check_keys(given: Any, allowed: set[str], what: str) -> None:
    if not isinstance(given, dict):
        raise HeatError(f"The {what}s are {given!r}; expected a JSON object.")
    for key in sorted(set(given) - allowed):
        near = get_close_matches(key, allowed, 1)
        fix = f"Did you mean {near[0]}?" if near else f"Choose from {', '.join(sorted(allowed))}."
        raise HeatError(f"Unknown {what} {key!r}. {fix}")


@dataclass(frozen=True)
class Recipe:
    """
    Attributes:
        static_vectors: A Hub model whose embedding table to use, a GloVe or word2vec file, `random`, or None.
        encoder: A Hub encoder for contextual vectors, or None.
        encoder_layers: How many of its lowest layers the model keeps; 0 for all.
        encoder_learning_rate: For a fine-tuned encoder; all else learns at `training["learning_rate"]`.
        frozen_layers: The lowest layers of a fine-tuned encoder that stay fixed, as its embeddings do.
        model: `HeatConfig` settings.
        objective: `Objective` settings, which `model` may hold as well.
        supervision: `Supervision` settings.
        training: `TrainingArguments` settings.
    """

    name: str
    static_vectors: str | None = None
    encoder: str | None = None
    encoder_layers: int = 0
    encoder_learning_rate: float = 3e-5
    frozen_layers: int = 0
    model: dict[str, Any] = field(default_factory=dict)
    training: dict[str, Any] = field(default_factory=dict)
    objective: dict[str, Any] = field(default_factory=dict)
    supervision: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, kind in FLAT_SETTINGS.items():
            value = getattr(self, name)
            if not isinstance(value, kind) or (isinstance(value, int | float) and value < 0):
                raise HeatError(f"The recipe's {name} is {value!r}; expected {kind}, and nothing negative.")
        settable = _field_names(HeatConfig) - _field_names(PreTrainedConfig) - _FROM_DATA
        _check_keys(self.model, settable | set(Objective._fields), "model setting")
        _check_keys(self.objective, set(Objective._fields), "objective setting")
        _check_keys(self.supervision, set(Supervision._fields), "supervision setting")
        Supervision(**self.supervision).check()
        _check_keys(self.training, _field_names(TrainingArguments), "training setting")
        if self.training.get("label_smoothing_factor"):
            raise HeatError("label_smoothing_factor would replace HEAT's joint loss. Leave it out.")

    @property
    def config_settings(self) -> dict[str, Any]:
        return {**self.objective, **self.model}

    def updated(self, **changes: Any) -> "Recipe":
        """A copy with these fields changed; `model` and `training` are merged key by key."""
        merged = {name: {**getattr(self, name), **changes.get(name, {})} for name in ("model", "training")}
        return dataclasses.replace(self, **{**changes, **merged})


def load_recipe(name: str) -> Recipe:
    """A recipe of ours by name, or the user's from a JSON file."""
    path = Path(name) if name.endswith(".json") else _FOLDER / f"{name}.json"
    if not path.is_file():
        known = ", ".join(sorted(file.stem for file in _FOLDER.glob("*.json")))
        raise HeatError(f"Unknown recipe {name!r}. Choose one of {known}, or give the path of a JSON file.")
    try:
        settings = json.loads(path.read_bytes())
    except ValueError as error:
        raise HeatError(f"{path} is not valid JSON ({error}). Correct the file.") from error
    _check_keys(settings, _field_names(Recipe) - {"name"}, "recipe setting")
    return Recipe(path.stem, **settings)
