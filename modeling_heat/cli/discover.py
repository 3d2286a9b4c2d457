"""Find the aspects that a file's reviews speak of."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import HeatError, printable
from ..storage.files import check_outputs, write_files
from ..tables.notices import tell
from . import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_reviews(parser)
    parser.add_argument("--count", type=int, default=15, help="at most this many aspects (default: 15)")
    parser.add_argument("--output", help="a file of aspects to write, for you to edit and give to --aspects_file")
    parser.add_argument("--overwrite", action="store_true", help="replace an existing output")
    options.add_model(parser, default="by the file's languages")


def run(args: Namespace) -> None:
    from ..jobs.cautions import language_warnings
    from ..jobs.discovering import discover_in
    from ..jobs.headings import describe_headings, heading_for
    from ..jobs.inputs import Input
    from ..jobs.models import Models
    from ..jobs.request import input_files
    from ..jobs.source import Source
    from ..tables.aspects_file import aspects_file_text
    from .display import print_table

    if args.count < 1:
        raise HeatError(f"--count is {args.count}; expected 1 or more.")
    given = options.filled(Input, args)
    targets, inputs = [Path(args.output).expanduser()] if args.output else [], input_files(given)
    check_outputs(targets, overwrite=args.overwrite, inputs=inputs)
    source = Source(given)
    tell(f"Reading {source.table.name}", [*source.understood(), *source.languages.describe_choice(args.model)])

    reader = Models(args.model, source.languages.bundled, args.backend, args.device, verdicts=False).reader
    headings = [heading_for(header, reader) for header in source.text_names]
    if lines := describe_headings(source.text_names, headings):
        tell("Headers", lines)
    found = discover_in(source.table, source.text_columns, headings, reader, count=args.count)
    rows = ([aspect["name"], f"{aspect['share']:.0%}", ", ".join(aspect["hints"])] for aspect in found)
    print_table(["aspect", "reviews", "hints"], rows, numbers=False)
    for target in targets:
        write_files({target: aspects_file_text(found)}, overwrite=args.overwrite, inputs=inputs)
        print("\n" + printable(f"Wrote {target}. Edit it, and give it to analyze as --aspects_file."))
    for warning in source.warnings + language_warnings(reader.settings, source.languages.shares):
        tell(f"Warning: {warning}")
