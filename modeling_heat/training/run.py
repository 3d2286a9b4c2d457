"""One training run, from examples to a complete, calibrated model folder."""

import dataclasses
import json
import sys
import time
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import Any

import torch
from transformers import TrainingArguments, set_seed
from transformers.integrations import get_available_reporting_integrations

from ..data.examples import Example, LabelledData, without_texts
from ..errors import HeatError
from ..evaluation.scoring import summarise
from ..hub.card import language_metadata, write_card
from ..hub.loading import load
from ..storage.checkpoint import RUN_FILE, replacing_folder
from . import feedback, output
from .building import adapt_model, build_model, freeze_lower_layers
from .calibration import calibrate_mentions, calibrate_verdicts
from .recipe import Recipe
from .rehearsal import Rehearsal
from .reminders import reminders, with_own_terms
from .run_record import describe_run
from .supervision import Supervision
from .trainer import METRICS, ExampleTrainer

# At the full rates, a file of complaints teaches the starter that its aspects are always negative.
_ONE_SIDED_PACE = 0.15
_DEFAULTS: dict[str, Any] = {
    "eval_strategy": "epoch",
    "save_strategy": "epoch",
    "logging_strategy": "epoch",
    "save_total_limit": 1,
    "load_best_model_at_end": True,
    "metric_for_best_model": "overall",
    "train_sampling_strategy": "group_by_length",
    "remove_unused_columns": False,
    "label_names": ["labels"],
    "report_to": "none",
    "disable_tqdm": False,
    "ddp_find_unused_parameters": True,  # a batch may hold no term labels
}


def has_fast_bf16() -> bool:
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return not torch.accelerator.is_available() and getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()


def training_arguments(recipe: Recipe, output_dir: Path) -> TrainingArguments:
    """The recipe's settings over ours. `"bf16": "auto"` is true where the hardware has it."""
    settings = {**_DEFAULTS, "use_cpu": not torch.accelerator.is_available(), **recipe.training}
    if settings.get("bf16") == "auto":
        settings["bf16"] = not settings.get("fp16") and has_fast_bf16()
    if "save_strategy" not in recipe.training and settings["eval_strategy"] == "steps":
        steps = settings.get("eval_steps", 500)
        settings = {"eval_steps": steps, "save_steps": steps, **settings, "save_strategy": "steps"}
    keeps_last = settings["metric_for_best_model"] is None
    if keeps_last or settings["save_strategy"] != settings["eval_strategy"] or settings["save_strategy"] == "no":
        settings["load_best_model_at_end"] = recipe.training.get("load_best_model_at_end", False)
    if settings["eval_strategy"] == "no":
        settings["metric_for_best_model"] = None
    try:
        args = TrainingArguments(**{**settings, "output_dir": str(output_dir)})
    except (ValueError, TypeError) as error:
        raise HeatError(f"These training settings do not work: {error}") from error
    for name in ("per_device_train_batch_size", "gradient_accumulation_steps", "learning_rate", "num_train_epochs"):
        if not getattr(args, name) > 0:
            raise HeatError(f"{name} is {getattr(args, name)}; expected a number above 0.")
    if (args.metric_for_best_model or "loss").removeprefix("eval_") not in METRICS:
        raise HeatError(
            f"Unknown metric_for_best_model {args.metric_for_best_model!r}. Choose from {', '.join(METRICS)}."
        )
    if missing := set(args.report_to or ()) - set(get_available_reporting_integrations()):
        raise HeatError(f"report_to names {min(missing)}, which is not installed. Install it, or leave it out.")
    if str(args.resume_from_checkpoint).lower() in ("true", "false"):
        args.resume_from_checkpoint = None  # an interrupted run resumes without it
    elif args.resume_from_checkpoint and not Path(args.resume_from_checkpoint, "trainer_state.json").is_file():
        raise HeatError(f"{args.resume_from_checkpoint} is not a whole checkpoint. Leave out resume_from_checkpoint.")
    return args


def train(
    data: LabelledData,
    recipe: Recipe,
    output_dir: Path,
    *,
    base_model: str | None = None,
    overwrite: bool = False,
    test: bool = True,
) -> dict[str, Any] | None:
    """Train, or resume the same interrupted run, and save the best epoch.

    With `test`, the saved model is scored on the test split, and so is the one that it was adapted from. Returns the
    run's record, as saved with the model; in a distributed run, on the main process alone.
    """
    started = time.monotonic()
    args = training_arguments(recipe, output_dir)
    with output.claimed(output_dir) if args.process_index == 0 else nullcontext():
        run = output.fingerprint(recipe, data, base_model)
        resume = args.resume_from_checkpoint or output.resume_point(output_dir, run, overwrite)
        data, warnings = _reviewed(data, args)
        trainer = _trainer(data, recipe, args, base_model)
        held_out = {"validation": data.validation} | ({"test": data.test} if test and data.test else {})
        scores = _scores(trainer, held_out, "_before") if base_model else {}

        trainer.accelerator.wait_for_everyone()
        if args.should_save:
            output.begin(output_dir, run, resuming=resume is not None)
        trainer.accelerator.wait_for_everyone()
        if resume:
            _say(args, f"Going on from {resume}.")
        with redirect_stdout(sys.stderr):  # the Trainer prints its progress
            trainer.train(resume_from_checkpoint=str(resume) if resume else None)

        outcomes = trainer.outcomes(data.validation)
        if not trainer.one_sided:  # calibrating on one-sided labels would make the model overconfident
            calibrate_verdicts(trainer.model, outcomes)
        calibrate_mentions(trainer.model, outcomes, adapted=base_model is not None)
        scores |= _scores(trainer, held_out)
        if base_model:
            warnings += feedback.comparison_warnings(scores, trainer.one_sided)

        record = None
        if args.should_save:
            as_run = recipe.updated(encoder_learning_rate=trainer.encoder_learning_rate)
            record = describe_run(data, as_run, args, base_model)
            record |= {"scores": scores, "warnings": warnings, "seconds": round(time.monotonic() - started)}
            with replacing_folder(output_dir) as folder:
                trainer.pipeline().save_pretrained(folder)
                (folder / RUN_FILE).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
                write_card(folder)
            output.finish(output_dir)
        trainer.accelerator.wait_for_everyone()
    return record


def _say(args: TrainingArguments, message: str) -> None:
    if args.should_save:
        print(message, file=sys.stderr)


def _reviewed(data: LabelledData, args: TrainingArguments) -> tuple[LabelledData, list[str]]:
    """Drop the training texts that also occur in validation or test data, and print and return any warnings."""
    kept = without_texts(data.train, data.validation + data.test)
    warnings = [] if data.corpora else list(feedback.label_warnings(data))
    if data.language and not language_metadata(data.language):
        warnings.append(f"{data.language!r} is not a language code like en or zh-CN, so the model card leaves it out.")
    for line in [*([] if data.corpora else feedback.inventory(data)), *(f"Warning: {line}" for line in warnings)]:
        _say(args, line)
    if left_out := len(data.train) - len(kept):
        _say(args, f"Leaving out {left_out} of {len(data.train)} training texts that are also in validation or test.")
    for split, examples in (("training", kept), ("validation", data.validation)):
        if not feedback.label_counts(examples):
            raise HeatError(f"The {split} split of {data.name} has no labelled opinion. Give more labelled texts.")
    return dataclasses.replace(data, train=kept), warnings


def _trainer(data: LabelledData, recipe: Recipe, args: TrainingArguments, base_model: str | None) -> ExampleTrainer:
    if args.n_gpu > 1:
        _say(args, f"Using one of {args.n_gpu} GPUs. For all: accelerate launch --multi_gpu -m modeling_heat train ...")
    set_seed(args.seed)
    taught, rehearsal = data.train, None
    if base_model is None:
        if recipe.model.get("statement_size"):
            raise HeatError("Labelled files cannot teach statements. Leave out statement_size, or adapt the starter.")
        model, tokenizer = build_model(recipe, data)
    else:
        base = load(base_model, backend="torch", device=args.device)
        model, tokenizer = adapt_model(base.model, base.tokenizer, recipe, data)
        if model.config.aspect_encoding != "table" or set(data.aspects) <= set(base.model.config.aspects):
            taught = with_own_terms(base, data.train)
        taught = [*taught, *reminders(model.config, len(taught))]
        rehearsal = Rehearsal(base, model, taught)
    taught = Supervision(**recipe.supervision).examples(taught, data.validation + data.test, model.config, args.seed)
    freeze_lower_layers(model, recipe.frozen_layers)
    encoder_rate = recipe.encoder_learning_rate
    if rehearsal and rehearsal.one_sided and model.config.statement_size:
        args.learning_rate, encoder_rate = _ONE_SIDED_PACE * args.learning_rate, _ONE_SIDED_PACE * encoder_rate
        _say(args, f"As the labels are one-sided, the learning rates are multiplied by {_ONE_SIDED_PACE}.")
    trainer = ExampleTrainer(model, tokenizer, args, taught, data.validation, encoder_rate, rehearsal)
    if too_long := trainer.budget.too_long():
        _say(
            args,
            f"Too long for one batch: {taught[too_long[0]]['id']} ({len(too_long)} in all). Each step uses only the "
            "passages of such a text that most likely mention its aspects. Shorter texts train better.",
        )
    return trainer


def _scores(trainer: ExampleTrainer, splits: dict[str, list[Example]], suffix: str = "") -> dict[str, dict[str, Any]]:
    threshold = trainer.model.config.mention_threshold
    return {split + suffix: summarise(trainer.outcomes(examples), threshold) for split, examples in splits.items()}
