"""Find the aspects that a file's reviews speak of."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import HeatError
from ..tables.notices import tell
from . import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_reviews(parser)
    parser.add_argument("--count", type=int, default=15, help="at most this many aspects (default: 15)")
    parser.add_argument("--output", help="a file of aspects to write, for you to edit and give to --aspects_file")
    parser.add_argument("--overwrite", action="store_true", help="replace an existing output")
    options.add_model(parser)


def run(args: Namespace) -> None:
    from ..jobs.job import discover_in
    from ..jobs.request import Input, check_targets, refuse_existing
    from ..jobs.source import Source
    from ..tables.aspects_file import write_aspects_file
    from .display import print_table

    if args.count < 1:
        raise HeatError(f"--count is {args.count}; expected 1 or more.")
    given = options.filled(Input, args)
    targets = {"aspects": Path(args.output).expanduser()} if args.output else {}
    check_targets(given.path, targets)
    if not args.overwrite:
        refuse_existing(targets)
    source = Source(given)
    tell(f"Reading {source.table.name}", source.understood())

    found = discover_in(source, options.predictor(args), count=args.count)
    rows = ([aspect["name"], f"{aspect['share']:.0%}", ", ".join(aspect["hints"])] for aspect in found)
    print_table(["aspect", "reviews", "hints"], rows, numbers=False)
    for target in targets.values():
        target.parent.mkdir(parents=True, exist_ok=True)
        write_aspects_file(target, found)
        print(f"\nWrote {target}. Edit it, and give it to analyze as --aspects_file.")
    for warning in source.warnings:
        tell(f"Warning: {warning}")
