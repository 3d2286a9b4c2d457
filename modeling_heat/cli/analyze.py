"""Judge a spreadsheet of reviews, and report what customers say."""

import sys
from argparse import ArgumentParser, Namespace

from ..analysis.job import analyze
from . import options
from .display import plain, print_table

_PASSED = (
    "report aspects model text_column group_by date_column date_format mention_threshold encoding sheet "
    "backend device overwrite"
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", help="CSV, TSV, xlsx, JSON, JSON Lines, Parquet or one review a line; - for stdin")
    parser.add_argument("--output", required=True, help="the results: .csv, .tsv, .xlsx, .jsonl or .parquet")
    parser.add_argument("--report", help="an HTML report to write as well")
    options.add_questions(parser)
    parser.add_argument("--group_by", help="a column to compare by in the report, such as branch")
    parser.add_argument("--date_column", help="a column of dates for the report's trend")
    parser.add_argument("--date_format", help="such as %%d/%%m/%%Y, where the dates themselves do not show it")
    options.add_table(parser)
    options.add_model(parser)
    parser.add_argument("--overwrite", action="store_true", help="replace existing results and report")


def run(args: Namespace) -> None:
    summary = analyze(args.input, args.output, **{name: getattr(args, name) for name in _PASSED.split()})
    if summary is None:
        return
    print(*(plain(finding).plain for finding in summary.findings), sep="\n", end="\n\n")
    rows = []
    for aspect in summary.aspects:
        counts = summary.counts[aspect]
        shares = [f"{counts[label]:,} ({counts[label] / max(1, counts.total()):.0%})" for label in summary.labels]
        rows.append([aspect, f"{counts.total():,}", *shares])
    print_table(["aspect", "mentions", *summary.labels], rows)
    print(
        f"\n{summary.rows:,} rows of {summary.text_column!r}; {summary.without_mention:,} with none of these aspects."
    )
    for reason, count in summary.not_judged.items():
        print(f"{count:,} not judged: {reason}.")
    if summary.title_rows:
        print(f"{summary.title_rows:,} above the header, and passed over.")
    if summary.blank_rows:
        print(f"{summary.blank_rows:,} wholly blank, and passed over.")
    print("Wrote " + " and ".join(filter(None, (args.output, args.report))))
    for warning in summary.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
