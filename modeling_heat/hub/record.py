"""The record of a training run that is kept with its model. It holds no text and no local path."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..data.corpora import CREDITS
from ..data.examples import LabelledData
from ..errors import CheckpointError
from ..storage.checkpoint import RUN_FILE
from ..storage.folders import STARTER, model_folder

if TYPE_CHECKING:
    from transformers import TrainingArguments

    from ..training.recipe import Recipe

_SETTINGS = (
    "num_train_epochs max_steps per_device_train_batch_size gradient_accumulation_steps learning_rate "
    "lr_scheduler_type warmup_steps weight_decay optim bf16 fp16 seed world_size"
)


def read_record(folder: Path) -> dict[str, Any]:
    """The folder's record; empty for a model that was not saved by a training run."""
    path = folder / RUN_FILE
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError) as error:
        raise CheckpointError(f"{path} is cut off or damaged ({error}). Copy the model again.") from error


def restricted_corpora(record: dict[str, Any]) -> list[str]:
    """Those of the model's corpora, and of its base's, whose licence does not allow every use."""
    return [name for name in record.get("corpora", []) if name in CREDITS and CREDITS[name].license == "other"]


def licence_notice(folder: Path) -> str | None:
    """What the user of a model must know of its training data's licences; None if none is known to restrict it."""
    titles: dict[str, list[str]] = {}
    for name in restricted_corpora(read_record(folder)):
        titles.setdefault(CREDITS[name].terms, []).append(CREDITS[name].title)
    sentences = [f"This model learned from {', '.join(same)}. Licence: {licence}." for licence, same in titles.items()]
    return " ".join(sentences) or None


def hub_id(source: str | None) -> str | None:
    """`source` if it names a Hub repository, and not something on this machine."""
    return source if source and source != "random" and not Path(source).exists() else None


def describe_run(
    data: LabelledData, recipe: "Recipe", args: "TrainingArguments", base_model: str | None
) -> dict[str, Any]:
    """What the model learned from and how. An adapted model inherits its base's corpora, and so their terms."""
    folder = model_folder(base_model) if base_model else None
    base = read_record(folder) if folder else {}
    base_id = None if folder == STARTER else hub_id(base_model)
    sources = [base_id, hub_id(recipe.encoder), hub_id(recipe.static_vectors)]
    settings = {name: getattr(getattr(args, name), "value", getattr(args, name)) for name in _SETTINGS.split()}
    if recipe.encoder or base_model:
        settings |= {"encoder_learning_rate": recipe.encoder_learning_rate, "frozen_layers": recipe.frozen_layers}
    if recipe.encoder and recipe.encoder_layers:
        settings["encoder_layers"] = recipe.encoder_layers
    adapted_from = "the heat-absa starter" if folder == STARTER else base_id or "a local model"
    return {
        "dataset": data.name,
        "corpora": sorted({*data.corpora, *base.get("corpora", [])}),
        "own_data": not data.corpora or base.get("own_data", base_model is not None),
        "texts": {"train": len(data.train), "validation": len(data.validation), "test": len(data.test)},
        "recipe": recipe.name,
        "base_models": list(dict.fromkeys(filter(None, sources))) or base.get("base_models", []),
        "adapted_from": adapted_from if base_model else None,
        "settings": settings,
    }
