"""Score a model on a corpus or on a labelled file."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..evaluation.job import SPLITS, evaluate
from . import options
from .display import print_scores, print_table


def add_arguments(parser: ArgumentParser) -> None:
    data = parser.add_mutually_exclusive_group(required=True)
    data.add_argument("--dataset", help="a corpus such as rest14, or a Hub dataset")
    data.add_argument("--test_file", help="a labelled table, or SemEval-format XML")
    parser.add_argument("--split", choices=SPLITS, default="test", help="of --dataset")
    options.add_labelled_data(parser)
    options.add_model(parser)
    parser.add_argument("--json", action="store_true", help="print the figures as JSON, as fractions")


def run(args: Namespace) -> None:
    data, reading = args.dataset or Path(args.test_file), options.reading(args)
    scores = evaluate(data, args.model, split=args.split, backend=args.backend, device=args.device, **reading)
    if args.json:
        print(json.dumps(scores))
        return
    print_scores({args.dataset or args.test_file: scores})
    print()
    rows = (
        [label, str(figures["support"]), *(f"{100 * figures[name]:.1f}" for name in ("precision", "recall", "f1"))]
        for label, figures in scores["per_class"].items()
    )
    print_table(["label", "opinions", "precision", "recall", "F1"], rows)
