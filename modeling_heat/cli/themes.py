"""List the problems, requests and praise that several reviews share."""

import json
from argparse import ArgumentParser, Namespace
from typing import Any

from ..tables.cells import counted
from ..tables.notices import tell
from . import options

_SHOWN = {"problem": ("problems", 15), "request": ("requests", 10), "praise": ("praise", 5)}


def add_arguments(parser: ArgumentParser) -> None:
    options.add_reviews(parser)
    options.add_themes(parser)
    parser.add_argument("--json", action="store_true", help="print every theme with its reviews and statements")
    options.add_model(parser, default="by the file's languages")


def run(args: Namespace) -> None:
    from ..jobs.job import Job
    from ..jobs.request import Request

    if (summary := Job(options.filled(Request, args, output=None)).run()) is None:
        return
    if args.json:
        left_out = () if args.saved_themes else ("id",)  # without the file, an id means nothing to the next run
        print(json.dumps([{key: theme[key] for key in theme if key not in left_out} for theme in summary.themes]))
    else:
        _print_themes(summary.themes)
        print(f"{counted(len(summary.themes), 'theme')} in {counted(summary.judged, 'review')}.")
    for reason, count in summary.not_judged.items():
        tell(f"{counted(count, 'row')} not read: {reason}.")
    for warning in summary.warnings:
        tell(f"Warning: {warning}")


def _print_themes(themes: list[Any]) -> None:
    from .display import print_table

    for kind, (name, most) in _SHOWN.items():
        if own := [theme for theme in themes if theme["kind"] == kind]:
            rows = [[theme["title"], f"{len(theme['reviews']):,}", f"{theme['share']:.1%}"] for theme in own[:most]]
            print_table([name, "reviews", "share"], rows)
            print(f"and {len(own) - most:,} more, which --json lists.\n" if len(own) > most else "")
