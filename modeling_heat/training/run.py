"""One training run, from examples to a complete, calibrated model folder."""

import dataclasses
import json
import sys
import time
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import torch
from transformers import TrainingArguments, set_seed
from transformers.integrations import get_available_reporting_integrations

from ..checkpoint import RUN_FILE, replacing_folder
from ..data.examples import LabelledData, without_texts
from ..errors import HeatError
from ..evaluation.scoring import score, summarise
from ..hub.card import write_card
from ..hub.record import describe_run
from ..loading import load
from . import output
from .building import adapt_model, build_model, freeze_lower_layers
from .calibration import calibrate
from .recipe import Recipe
from .rehearsal import with_own_terms
from .trainer import METRICS, HeatTrainer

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
    if settings["save_strategy"] != settings["eval_strategy"] or settings["save_strategy"] == "no":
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
        args.resume_from_checkpoint = None  # an interrupted run goes on by itself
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
    """Train, or go on with the same interrupted run, and save the best epoch.

    With `test`, the test split is scored once, at the end. Returns the run's record, as saved
    with the model; in a distributed run, on the main process alone.
    """
    started = time.monotonic()
    args = training_arguments(recipe, output_dir)
    run = output.fingerprint(recipe, data, base_model)
    resume = args.resume_from_checkpoint or output.resume_point(output_dir, run, overwrite)

    def say(message: str) -> None:
        if args.should_save:
            print(message, file=sys.stderr)

    if not data.corpora:  # shows at once a column or a spelling that was misread
        for kind in ("aspect", "label"):
            counts = Counter(one[kind] for example in data.train + data.validation for one in example["opinions"])
            shown = ", ".join(f"{name} ({count})" for name, count in counts.most_common(50))
            say(f"{len(counts)} {kind}s: {shown}")
    kept = without_texts(data.train, data.validation + data.test)
    if len(kept) < len(data.train):
        say(f"Leaving out {len(data.train) - len(kept)} of {len(data.train)} training texts: they are also held out.")
    data = dataclasses.replace(data, train=kept)
    for split, examples in (("training", data.train), ("validation", data.validation)):
        if not any(one["label"] for example in examples for one in example["opinions"]):
            raise HeatError(f"The {split} split of {data.name} has no labelled opinion. Give more labelled texts.")

    set_seed(args.seed)
    scores, taught = {}, data.train
    if base_model is None:
        model, tokenizer = build_model(recipe, data)
    else:
        base = load(base_model, backend="torch", device=args.device)
        model, tokenizer = adapt_model(base.model, base.tokenizer, recipe, data)
        knows_aspects = model.config.aspect_encoding == "words" or set(data.aspects) <= set(base.model.config.aspects)
        if knows_aspects:
            scores["validation_before"] = score(base, data.validation)
            taught = with_own_terms(base, data.train)
    freeze_lower_layers(model, recipe.frozen_layers)
    trainer = HeatTrainer(model, tokenizer, args, taught, data.validation, recipe.encoder_learning_rate)
    if base_model is not None and not scores:
        scores["validation_before"] = score(trainer.pipeline(), data.validation)

    trainer.accelerator.wait_for_everyone()
    if args.should_save:
        output.begin(output_dir, run, resuming=resume is not None)
    trainer.accelerator.wait_for_everyone()
    if resume:
        say(f"Going on from {resume}.")
    with redirect_stdout(sys.stderr):  # the Trainer prints its progress
        trainer.train(resume_from_checkpoint=str(resume) if resume else None)

    calibrate(model, trainer.outcomes(data.validation))
    for split, examples in (("validation", data.validation), ("test", data.test if test else [])):
        if examples:
            scores[split] = summarise(trainer.outcomes(examples), model.config.mention_threshold)
    record = None
    if args.should_save:
        record = describe_run(data, recipe, args, base_model) | {
            "scores": scores,
            "seconds": round(time.monotonic() - started),
        }
        with replacing_folder(output_dir) as folder:
            trainer.pipeline().save_pretrained(folder)
            (folder / RUN_FILE).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
            write_card(folder)
        output.finish(output_dir)
    trainer.accelerator.wait_for_everyone()
    return record
