"""Train on a corpus, or adapt a model to your own labels."""

import argparse
import json
import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ..data.sources import load_training_data
from ..errors import HeatError
from ..hub.push import Destination
from ..loading import STARTER
from . import options
from .display import print_scores
from .push import add_destination, print_pushed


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
    data.add_argument("--train_file", help="your labelled table; adapts the starter unless a recipe is named")
    parser.add_argument("--validation_file", help="default: a part of the training texts")
    parser.add_argument("--test_file", help="scored once, after training")
    parser.add_argument("--skip_test", action="store_true", help="leave the test split unscored, as while tuning")
    options.add_labelled_data(parser)
    parser.add_argument("--language", help="of the texts, such as en or zh, for the card and the report")
    parser.add_argument("--model", help="a model to adapt: a folder, a Hub id, or 'starter'")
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


def _training_settings(flags: list[str]) -> dict[str, Any]:
    """Those `TrainingArguments` that were given, so that the recipe keeps the rest."""
    from transformers import HfArgumentParser, TrainingArguments

    parser = HfArgumentParser(TrainingArguments, prog="heat-absa train", usage=argparse.SUPPRESS, allow_abbrev=False)  # type: ignore[arg-type]
    for action in parser._actions:
        action.default = argparse.SUPPRESS
    return vars(parser.parse_args(flags))


def _recipe_and_base(args: Namespace) -> tuple[Any, str | None]:
    from ..training.recipe import FLAT_SETTINGS, load_recipe

    recipe = load_recipe(args.recipe or ("adapt" if args.model or args.train_file else "fast"))
    changes = {
        name: None if value == "none" else value for name in FLAT_SETTINGS if (value := getattr(args, name)) is not None
    }
    recipe = recipe.updated(**changes, model=dict(args.set), training=_training_settings(args.training_flags))
    if recipe.encoder_layers and not recipe.encoder:
        raise HeatError("--encoder_layers is for a new model's encoder. Leave it out, or give --encoder.")
    if not (recipe.encoder or recipe.static_vectors):
        return recipe, args.model or (str(STARTER) if args.train_file else None)
    if args.model or recipe.name == "adapt":
        raise HeatError(
            "A model that is adapted keeps its own token vectors. Either leave out --recipe, --encoder and "
            "--static_vectors; or, for a new model, leave out --model and give --recipe fast or accurate."
        )
    return recipe, None


def run(args: Namespace) -> None:
    from ..training.run import train  # imports the Trainer, which other commands do without

    recipe, base_model = _recipe_and_base(args)
    name = args.train_file or args.dataset or "rest14"
    if args.train_file and "/" not in name and not Path(name).exists():
        raise HeatError(f"{name} is not a file. Check the path; a corpus is named with --dataset.")
    corpus = {"data_dir": args.data_dir, "full_aspects": args.full_aspects, "binary": args.binary}
    data = load_training_data(name, args.validation_file, args.test_file, options.table_options(args), **corpus)
    data.language = args.language or data.language
    output_dir = Path(args.output_dir or f"runs/{Path(name).stem}-{recipe.name}")

    destination = None
    if args.push_to_hub:
        repo_id = args.repo_id or output_dir.resolve().name
        destination = Destination(repo_id, args.private, args.revision, args.dry_run, args.hub_token)
        if os.environ.get("RANK", "0") == "0":
            destination.prepare()
    elif args.repo_id or args.private or args.revision or args.dry_run:
        raise HeatError("--repo_id, --private, --revision and --dry_run are about uploading. Add --push_to_hub.")

    record = train(data, recipe, output_dir, base_model=base_model, overwrite=args.overwrite, test=not args.skip_test)
    if record is not None:
        titles = {"validation_before": "validation, before", "validation": "validation, after"} if base_model else {}
        print_scores({titles.get(split, split): scores for split, scores in record["scores"].items()})
        print(f"\nSaved the model in {output_dir}")
        if destination:
            print_pushed(destination.upload(output_dir))
