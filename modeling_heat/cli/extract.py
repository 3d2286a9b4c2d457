"""List the opinions in one text, with no aspect named."""

import json
from argparse import ArgumentParser, Namespace

from . import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_text(parser)
    options.add_model(parser)
    parser.add_argument("--json", action="store_true", help="print the opinions as JSON")


def run(args: Namespace) -> None:
    review = {"text": options.text(args), "heading": args.heading}
    opinions = options.predictor(args).extract(review)
    if args.json:
        print(json.dumps(opinions))
        return
    if not opinions:
        print("The text holds no opinion.")
        return
    from .display import LABEL_STYLES, plain, print_table

    rows = (
        [
            opinion["term"]["text"] if opinion["term"] else "–",
            opinion["opinion"]["text"],
            plain(opinion["label"], LABEL_STYLES.get(opinion["label"], "")),
            f"{opinion['score']:.2f}",
        ]
        for opinion in opinions
    )
    print_table(["term", "opinion", "label", "score"], rows, numbers=False)
