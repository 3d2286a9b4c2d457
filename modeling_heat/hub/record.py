"""Reading the training record that is saved with a model, and what it implies for the model's licence."""

import json
from pathlib import Path
from typing import Any

from ..data.corpora import CREDITS
from ..errors import CheckpointError
from ..storage.checkpoint import RUN_FILE

_TRAINED_ON_MS_MARCO = "sentence-transformers/all-"  # the start of these encoders' names


def read_record(folder: Path) -> dict[str, Any]:
    """The folder's record; empty for a model that was not saved by a training run."""
    path = folder / RUN_FILE
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError) as error:
        raise CheckpointError(f"{path} is cut off or damaged ({error}). Copy the model again.") from error


def restricted_corpora(record: dict[str, Any]) -> list[str]:
    """The corpora that the model or its base learned from, and whose licence does not allow every use."""
    return [name for name in record.get("corpora", []) if name in CREDITS and CREDITS[name].license == "other"]


def licence_caveats(record: dict[str, Any]) -> list[str]:
    """Terms that may limit commercial use, although the model's own sources all have permissive licences."""
    caveats = []
    models = [*record.get("base_models", []), *record.get("earlier_models", [])]
    if encoder := next((name for name in models if name.startswith(_TRAINED_ON_MS_MARCO)), None):
        caveats.append(
            f"This model is built on {encoder.partition('/')[2]}, which was trained on MS MARCO among other data. "
            "MS MARCO's terms are non-commercial."
        )
    if "cebab" in record.get("corpora", []):
        caveats.append(
            "The training data include CEBaB, which is CC BY 4.0 but whose datasheet endorses research uses only."
        )
    return caveats


def licence_notice(folder: Path) -> str | None:
    """What the user of a model should know of its sources' licences; None if none is known to restrict it."""
    record = read_record(folder)
    titles: dict[str, list[str]] = {}
    for name in restricted_corpora(record):
        titles.setdefault(CREDITS[name].terms, []).append(CREDITS[name].title)
    sentences = [f"This model learned from {', '.join(same)}. Licence: {licence}." for licence, same in titles.items()]
    return " ".join(sentences + licence_caveats(record)) or None
