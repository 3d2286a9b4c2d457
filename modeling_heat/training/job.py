"""`train`: from a user's request to a run. What can be checked without torch is checked first."""

import dataclasses
import os
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..data.examples import LabelledData
from ..data.request import READING_OPTIONS, DataRequest, FileName, TrainingData
from ..errors import HeatError
from ..inference.names import aspect_key
from ..inference.settings import ModelSettings
from ..language.detection import describe_shares, language_code
from ..storage.choice import bundled_for, sampled_shares
from ..storage.folders import STARTER, ModelName, model_settings
from ..tables.notices import tell

if TYPE_CHECKING:
    from .recipe import Recipe


class TrainingRun(NamedTuple):
    """
    Attributes:
        folder: Holds the model.
        scores: What `evaluate` gives, for `validation` and any `test`. An adapted model has `validation_before` and
            `test_before` too.
        warnings: About the labels, and about a result that is no better. They were also printed.
    """

    folder: Path
    scores: dict[str, dict[str, Any]]
    warnings: list[str]


def train(
    data: FileName | TrainingData,
    output_dir: FileName | None = None,
    *,
    model: ModelName = None,
    recipe: FileName | None = None,
    config: Mapping[str, Any] | None = None,
    validation_file: FileName | None = None,
    test_file: FileName | None = None,
    language: str | None = None,
    skip_test: bool = False,
    overwrite: bool = False,
    **options: Any,
) -> TrainingRun | None:
    """Adapt a model to your labels, or train a new one, as `heat-absa train` does. The same call resumes a killed run.

    Args:
        data: A labelled file, a corpus such as `rest14`, or a Hub dataset.
        output_dir: By default `runs/DATA-RECIPE`.
        model: To adapt: a folder, a Hub id, `starter` or `multilingual`. With a file and no recipe, whichever of
            those two suits its languages.
        recipe: `adapt`, `fast`, `accurate`, `paper` or a JSON file. With no model to adapt, `fast`.
        config: Settings of `HeatConfig`, as `--set` gives them.
        options: The command's other flags: on reading the data (`aspects`, with any hints, `labels`, `text_column`...),
            on the recipe (`encoder`, `frozen_layers`...), and any of `TrainingArguments`.

    Returns:
        The folder and the scores. Under a launcher, None on all processes but the first.
    """
    reading = {name: options.pop(name) for name in READING_OPTIONS if name in options}
    given = data
    if not isinstance(given, TrainingData):
        given = DataRequest.of(reading).training_data(given, validation_file, test_file)
    base_model = None if model is None else os.fspath(model)
    is_file = Path(given.source).is_file()
    name = os.fspath(recipe or ("adapt" if base_model or is_file else "fast"))
    chosen = _recipe(name, config or {}, options)
    base_model = _base_model(chosen, base_model, partial(_bundled, given, language), is_file or name == "adapt")
    labelled, chosen = _with_choices(given, chosen, model_settings(base_model) if base_model else None)
    labelled.language = language or labelled.language
    folder = Path(output_dir or default_folder(given.source, name)).expanduser()

    from ..inference.onnx_backend import limit_torch_threads
    from . import run

    limit_torch_threads()
    record = run.train(labelled, chosen, folder, base_model=base_model, overwrite=overwrite, test=not skip_test)
    return None if record is None else TrainingRun(folder, record["scores"], record["warnings"])


def default_folder(source: str, recipe: str) -> Path:
    return Path("runs", f"{Path(source).stem}-{Path(recipe).stem}")


def _recipe(name: str, config: Mapping[str, Any], options: Mapping[str, Any]) -> "Recipe":
    from .recipe import FLAT_SETTINGS, load_recipe

    flat = {key: None if value == "none" else value for key, value in options.items() if key in FLAT_SETTINGS}
    training = {key: value for key, value in options.items() if key not in FLAT_SETTINGS}
    if training.get("push_to_hub"):
        raise HeatError(
            "train does not upload. Run `heat-absa push` on its folder, or `heat-absa train --push_to_hub`."
        )
    recipe = load_recipe(name).updated(**flat, model=dict(config), training=training)
    if recipe.encoder_layers and not recipe.encoder:
        raise HeatError("--encoder_layers is for a new model's encoder. Leave it out, or give --encoder.")
    return recipe


def _bundled(given: TrainingData, language: str | None) -> str:
    """The bundled model for the language that the user named by its code, or else for those of the texts."""
    code = language_code(language or "")
    shares = {code: 1.0} if len(code) == 2 else sampled_shares(example["text"] for example in given.data.train)
    if multilingual := bundled_for(shares):
        tell(f"Adapting the multilingual model, as the texts are in {describe_shares(shares)} (--model).")
    return multilingual or str(STARTER)


def _base_model(recipe: "Recipe", named: str | None, bundled: Callable[[], str], adapts_by_default: bool) -> str | None:
    if not (recipe.encoder or recipe.static_vectors):
        return named or (bundled() if adapts_by_default else None)
    if named or recipe.name == "adapt":
        raise HeatError(
            "A model that is adapted keeps its own token vectors. Either leave out --recipe, --encoder and "
            "--static_vectors; or, for a new model, leave out --model and give --recipe fast or accurate."
        )
    return None


def _with_choices(given: TrainingData, recipe: "Recipe", base: ModelSettings | None) -> tuple[LabelledData, "Recipe"]:
    """The data with the labels and aspects that the model will have, and the recipe with their hints."""
    data = dataclasses.replace(given.data)
    if base and set(data.labels) <= set(base.labels) and not given.has_chosen_labels:
        data.labels = base.labels
    if len(data.labels) < 2:
        raise HeatError(f"The data's only labels are {data.labels}. A new model needs examples of at least two.")

    reads_hints = (base.aspect_attention if base else recipe.model.get("aspect_attention")) == "matched"
    if not reads_hints:
        if any(aspect.hints for aspect in given.aspects):
            warnings.warn("This model cannot read hints, and learns the aspects by their names alone.", stacklevel=3)
        return data, recipe
    spelling = {aspect_key(aspect.name): aspect.name for aspect in given.aspects}
    spelling |= {aspect_key(name): name for name in data.aspects}
    data.aspects = sorted(spelling.values())
    named = {spelling[aspect_key(name)]: list(hints) for name, hints in given.aspects if hints}
    inherited = {**(base.aspect_hints if base else {}), **(recipe.model.get("aspect_hints") or {})}
    kept = {name: hints for name, hints in inherited.items() if aspect_key(name) not in map(aspect_key, named)}
    return data, recipe.updated(model={"aspect_hints": kept | named}) if named else recipe
