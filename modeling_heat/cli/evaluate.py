"""Score a model on a corpus or on a labelled file."""

import json
from argparse import ArgumentParser, Namespace

from ..data.sources import load_test_examples
from ..errors import HeatError
from ..loading import load
from . import options
from .display import print_scores, print_table


def add_arguments(parser: ArgumentParser) -> None:
    data = parser.add_mutually_exclusive_group(required=True)
    data.add_argument("--dataset", help="a corpus such as rest14, or a Hub dataset")
    data.add_argument("--test_file", help="a labelled table, or SemEval-format XML")
    parser.add_argument("--split", choices=("train", "validation", "test"), default="test", help="of --dataset")
    options.add_labelled_data(parser)
    options.add_model(parser)
    parser.add_argument("--json", action="store_true", help="print the figures as JSON, as fractions")


def run(args: Namespace) -> None:
    from ..evaluation.scoring import score  # imports evaluate and datasets, which other commands do without

    absa = load(args.model, backend=args.backend, device=args.device)
    labels = absa.model.config.labels
    examples = load_test_examples(
        args.dataset or args.test_file,
        args.split if args.dataset else None,
        options.table_options(args),
        data_dir=args.data_dir,
        full_aspects=args.full_aspects,
        binary=args.binary or sorted(labels) == ["negative", "positive"],
    )
    for example in examples:
        for one in example["opinions"]:
            if one["label"] not in (None, *labels):
                raise HeatError(
                    f"{example['id']} has the label {one['label']!r}, and the model knows {', '.join(labels)}. "
                    "Correct it, or train a model on these labels."
                )
    scores = score(absa, examples)
    if args.json:
        print(json.dumps(scores))
        return
    print_scores({args.dataset or args.test_file: scores})
    print()
    rows = (
        [label, str(one["support"]), *(f"{100 * one[name]:.1f}" for name in ("precision", "recall", "f1"))]
        for label, one in scores["per_class"].items()
    )
    print_table(["label", "opinions", "precision", "recall", "F1"], rows)
