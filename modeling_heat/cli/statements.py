"""List the problems, requests and praise in one text."""

import json
from argparse import ArgumentParser, Namespace

from . import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_text(parser)
    options.add_model(parser)
    parser.add_argument("--json", action="store_true", help="print the statements as JSON")


def run(args: Namespace) -> None:
    review = {"text": options.text(args), "heading": args.heading}
    statements = options.predictor(args).statements(review)
    if args.json:
        print(json.dumps(statements))
    elif statements:
        from .display import print_table

        rows = (
            [found["kind"] + ", general" * found["general"], f"{found['score']:.2f}", found["text"]]
            for found in statements
        )
        print_table(["kind", "score", "statement"], rows, numbers=False)
    else:
        print("The text holds no problem, request or praise.")
