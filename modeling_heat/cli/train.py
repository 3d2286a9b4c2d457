"""Train on a corpus, or adapt a model to your own labels."""

import argparse
import json
import os
from argparse import ArgumentParser, Namespace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ..data.request import DataRequest
from ..errors import HeatError
from ..storage.folders import model_folder
from ..training.job import TrainingRun, default_folder, train
from . import options
from .display import print_scores, print_table
from .push import add_destination, print_pushed

_RECIPE_FLAGS = ("static_vectors", "encoder", "encoder_layers", "encoder_learning_rate", "frozen_layers")
_ARGUMENTS = ("model", "language", "skip_test", "overwrite")


def _setting(pair: str) -> tuple[str, Any]:
    name, equals, value = pair.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, found {pair!r}")
    try:
        return name, json.loads({"True": "true", "False": "false"}.get(value, value))
    except ValueError:
        return name, value


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Any TrainingArguments flag works too, such as --num_train_epochs 3 or --seed 1."
    data = parser.add_mutually_exclusive_group()
    data.add_argument("--dataset", help="a corpus, SemEval-format XML or a Hub dataset (default: rest14)")
    data.add_argument("--train_file", help="your labelled table; adapts a bundled model unless a recipe is named")
    parser.add_argument("--validation_file", help="default: a part of the training texts")
    parser.add_argument("--test_file", help="scored once, after training")
    parser.add_argument("--skip_test", action="store_true", help="leave the test split unscored, as while tuning")
    options.add_labelled_data(parser)
    parser.add_argument(
        "--language",
        help="of the texts, such as en or zh. It is saved with the model, and decides which bundled one is adapted",
    )
    parser.add_argument("--model", help="a model to adapt: a folder, a Hub id, starter or multilingual")
    parser.add_argument("--recipe", help="fast (default), accurate, paper, adapt, or a JSON file")
    parser.add_argument("--static_vectors", help="a Hub model, a GloVe or word2vec file, random, or none")
    parser.add_argument("--encoder", help="a Hub encoder for contextual vectors, or none")
    parser.add_argument("--encoder_layers", type=int, help="keep only this many of the encoder's lowest layers")
    parser.add_argument("--encoder_learning_rate", type=float)
    parser.add_argument("--frozen_layers", type=int, help="the encoder's lowest layers that stay fixed")
    parser.add_argument(
        "--set", type=_setting, action="append", default=[], metavar="NAME=VALUE", help="a HeatConfig setting"
    )
    parser.add_argument("--output_dir", help="default: runs/DATA-RECIPE")
    parser.add_argument("--overwrite", "--overwrite_output_dir", action="store_true", help="replace the model there")
    parser.add_argument("--push_to_hub", action="store_true", help="upload the finished model to --repo_id")
    parser.add_argument("--hub_token", help="default: $HF_TOKEN, or the stored login")
    add_destination(parser, required=False)
    parser.set_defaults(parser=parser)


def _refuse_misspelt(flags: list[str], parser: ArgumentParser) -> None:
    """Name a slip in one of our own flags at once. Checking those of `TrainingArguments` imports torch."""
    names = (flag.partition("=")[0] for flag in flags if flag.startswith("--"))
    for flag in (name for name in names if "-" not in name[2:]):  # transformers also takes dashes for underscores
        if meant := get_close_matches(flag, parser._option_string_actions, 1, cutoff=0.92):
            parser.error(f"unrecognized arguments: {flag}. Did you mean {meant[0]}?")


def _training_settings(args: Namespace) -> dict[str, Any]:
    """Only the `TrainingArguments` that were given as flags, so that the recipe decides the others."""
    if not args.training_flags:
        return {}
    from transformers import HfArgumentParser, TrainingArguments

    parser = HfArgumentParser(TrainingArguments, prog="heat-absa train", usage=argparse.SUPPRESS, allow_abbrev=False)  # type: ignore[arg-type]
    for action in parser._actions:
        action.default = argparse.SUPPRESS
    return vars(parser.parse_args(args.training_flags))


def _print_run(finished: TrainingRun) -> None:
    scores = finished.scores
    if "validation_before" in scores:
        splits = [split for split in ("validation", "test") if split in scores]
        scores = {
            f"{split}, {when}": scores[key]
            for split in splits
            for when, key in (("before", f"{split}_before"), ("after", split))
        }
    print_scores(scores)
    classes = {title: figures["per_class"] for title, figures in scores.items()}
    labels = sorted({label for per_class in classes.values() for label in per_class})

    def recall(figures: dict[str, Any] | None) -> str:
        return f"{100 * figures['recall']:.1f} of {figures['support']}" if figures and figures["support"] else "none"

    print()
    print_table(
        ["recall", *classes], ([label, *(recall(row.get(label)) for row in classes.values())] for label in labels)
    )
    for warning in finished.warnings:
        print(f"\nWarning: {warning}")
    print(f"\nSaved the model in {finished.folder}")


def run(args: Namespace) -> None:
    _refuse_misspelt(args.training_flags, args.parser)
    if not args.push_to_hub and (args.repo_id or args.private or args.revision or args.dry_run):
        raise HeatError("--repo_id, --private, --revision and --dry_run are about uploading. Add --push_to_hub.")
    model_folder(args.model)  # refuse a wrong name now, before the slow import of torch
    source = args.train_file or args.dataset or "rest14"
    if args.train_file and "/" not in source and not Path(source).exists():
        raise HeatError(f"{source} is not a file. Check the path; a corpus is named with --dataset.")
    data = DataRequest.of(options.reading(args)).training_data(source, args.validation_file, args.test_file)
    recipe = args.recipe or ("adapt" if args.model or args.train_file else "fast")
    settings = {name: value for name in (*_ARGUMENTS, *_RECIPE_FLAGS) if (value := getattr(args, name)) is not None}
    settings |= _training_settings(args)
    output_dir = Path(args.output_dir or default_folder(source, recipe)).expanduser()

    destination = None
    if args.push_to_hub:
        from ..hub.push import Destination

        repo_id = args.repo_id or output_dir.resolve().name
        destination = Destination(repo_id, args.private, args.revision, args.dry_run, args.hub_token)
        if os.environ.get("RANK", "0") == "0":
            destination.prepare()
    if finished := train(data, output_dir, recipe=recipe, config=dict(args.set), **settings):
        _print_run(finished)
        if destination:
            print_pushed(destination.upload(output_dir))
