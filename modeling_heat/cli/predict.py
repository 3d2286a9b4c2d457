"""Judge one text, and show the words behind each verdict."""

import json
from argparse import ArgumentParser, Namespace

from ..inference.results import Result
from . import options

_TERM_STYLE, _EVIDENCE_STYLE = "bold underline", "black on yellow"


def add_arguments(parser: ArgumentParser) -> None:
    options.add_text(parser)
    options.add_questions(parser)
    options.add_model(parser)
    parser.add_argument("--json", action="store_true", help="print the pipeline's result as JSON")


def run(args: Namespace) -> None:
    text, aspects, predictor = options.text(args), options.aspects(args), options.predictor(args)
    results = predictor({"text": text, "heading": args.heading}, aspects, mention_threshold=args.mention_threshold)
    if args.json:
        print(json.dumps(results))
    elif results:
        _show(text, results)
    else:
        print(f"The text mentions none of: {', '.join(predictor.settings.aspects)}. Name others with --aspects.")


def _show(text: str, results: list[Result]) -> None:
    from rich.console import Console

    from .display import LABEL_STYLES, plain, print_table

    print_table(
        ["aspect", "label", "score", "terms", "evidence"],
        (
            [
                result["aspect"],
                plain(result["label"] or "not mentioned", LABEL_STYLES.get(result["label"] or "", "")),
                f"{result['score']:.2f}" if result["label"] else "",
                *(", ".join(span["text"] for span in spans) for spans in (result["terms"], result["evidence"])),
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
                start, passage = mention["start"], plain(text[mention["start"] : mention["end"]])
                for spans, style in ((result["terms"], _TERM_STYLE), (result["evidence"], _EVIDENCE_STYLE)):
                    for span in spans:
                        passage.stylize(style, max(0, span["start"] - start), max(0, span["end"] - start))
                console.print(line + passage)
