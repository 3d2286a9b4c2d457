"""The record of a training run that is saved with its model. It holds no text and no local path."""

from pathlib import Path
from typing import Any

from transformers import TrainingArguments

from ..data.examples import LabelledData
from ..hub.record import read_record
from ..storage.folders import BUNDLED_TITLES, bundled_name, model_folder
from .recipe import Recipe

_SETTINGS = (
    "num_train_epochs max_steps per_device_train_batch_size gradient_accumulation_steps learning_rate "
    "lr_scheduler_type warmup_steps weight_decay optim bf16 fp16 seed world_size"
)


def _hub_id(source: str | None) -> str | None:
    """`source` if it names a Hub repository, and not something on this machine."""
    return source if source and source != "random" and not Path(source).exists() else None


def describe_run(data: LabelledData, recipe: Recipe, args: TrainingArguments, base_model: str | None) -> dict[str, Any]:
    """The data and settings of a run. An adapted model also lists the original's data, whose licences still apply."""
    folder = model_folder(base_model) if base_model else None
    base = read_record(folder) if folder else {}
    bundled = folder and bundled_name(folder)
    base_id = None if bundled else _hub_id(base_model)
    sources = [base_id, _hub_id(recipe.encoder), _hub_id(recipe.static_vectors)]
    settings = {name: getattr(getattr(args, name), "value", getattr(args, name)) for name in _SETTINGS.split()}
    if recipe.encoder or base_model:
        settings |= {"encoder_learning_rate": recipe.encoder_learning_rate, "frozen_layers": recipe.frozen_layers}
    if recipe.encoder and recipe.encoder_layers:
        settings["encoder_layers"] = recipe.encoder_layers
    adapted_from = BUNDLED_TITLES[bundled] if bundled else base_id or "a local model"
    return {
        "dataset": data.name,
        "corpora": sorted({*data.corpora, *base.get("corpora", [])}),
        "own_data": not data.corpora or base.get("own_data", base_model is not None),
        "texts": {"train": len(data.train), "validation": len(data.validation), "test": len(data.test)},
        "recipe": recipe.name,
        "base_models": list(dict.fromkeys(filter(None, sources))) or base.get("base_models", []),
        "earlier_models": sorted({*base.get("base_models", []), *base.get("earlier_models", [])}),
        "adapted_from": adapted_from if base_model else None,
        "settings": settings,
    }
