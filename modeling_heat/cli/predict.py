"""Judge one text, and show the words behind each verdict."""

import json
import sys
from argparse import ArgumentParser, Namespace

from rich.console import Console

from ..highlights import highlighted
from ..loading import load
from ..questions import MAX_CHARACTERS
from . import options
from .display import LABEL_STYLES, plain, print_table

_STYLES = {"term": "bold underline", "evidence": "black on yellow"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", help="the text, or - to read it from standard input")
    options.add_questions(parser)
    options.add_model(parser)
    parser.add_argument("--json", action="store_true", help="print the pipeline's result as JSON")


def run(args: Namespace) -> None:
    text = sys.stdin.read(MAX_CHARACTERS + 1) if args.text == "-" else args.text
    absa = load(args.model, backend=args.backend, device=args.device)
    results = absa(text, args.aspects, mention_threshold=args.mention_threshold)
    if args.json:
        print(json.dumps(results))
        return
    if not results:
        print(f"The text mentions none of: {', '.join(absa.model.config.aspects)}. Name others with --aspects.")
        return
    print_table(
        ["aspect", "label", "score", "terms", "evidence"],
        (
            [
                result["aspect"],
                plain(result["label"] or "not mentioned", LABEL_STYLES.get(result["label"], "")),
                f"{result['score']:.2f}" if result["label"] else "",
                *(", ".join(span["text"] for span in result[key]) for key in ("terms", "evidence")),
            ]
            for result in results
        ),
        numbers=False,
    )
    console = Console()
    for result in results:  # without highlights, the passages add something only where they disagree
        if console.is_terminal or len({mention["label"] for mention in result["mentions"]}) > 1:
            for mention in result["mentions"]:
                line = plain(f"{result['aspect']}, {mention['label']}: ")
                line.stylize(LABEL_STYLES.get(mention["label"], "bold"))
                for piece, kinds in highlighted(text, result, mention["start"], mention["end"]):
                    line.append(plain(piece, " ".join(_STYLES[kind] for kind in kinds.split())))
                console.print(line)
