"""Judge a spreadsheet of reviews, and report what customers say."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from ..tables.notices import printable, tell
from . import options

if TYPE_CHECKING:
    from ..analysis.summary import Summary


def add_arguments(parser: ArgumentParser) -> None:
    options.add_reviews(parser)
    parser.add_argument("--output", required=True, help="the results: .csv, .tsv, .xlsx, .jsonl or .parquet")
    parser.add_argument("--report", help="an HTML report to write as well")
    parser.add_argument("--opinions", help="a table to write as well, with a row for each opinion")
    options.add_questions(parser)
    parser.add_argument("--discover", action="store_true", help="find the aspects; keep them in OUTPUT.aspects.txt")
    parser.add_argument("--rating_column", help="a column of stars or scores, to see what each complaint costs")
    parser.add_argument("--group_by", help="a column to compare by, such as branch")
    parser.add_argument("--date_column", help="a column of dates, to see what changed")
    parser.add_argument("--date_format", help="such as %%d/%%m/%%Y, where the dates themselves do not show it")
    parser.add_argument("--id_column", help="shown in the report (default: one named like an id); none for none")
    options.add_model(parser)
    parser.add_argument("--overwrite", action="store_true", help="replace existing results and report")


def run(args: Namespace) -> None:
    from ..jobs.job import Job
    from ..jobs.request import Request

    job = Job(options.filled(Request, args))
    if (summary := job.run()) is None:
        return
    if summary.findings:
        print(*map(printable, summary.findings), "", sep="\n")
    _print_counts(summary)
    encoding = job.source.table.encoding
    if encoding and not encoding.lower().startswith(("utf", "ascii")):
        print(f"Read as {encoding}.")
    print("Wrote " + " and ".join(map(str, job.targets.values())))
    if job.discovered:
        print(f"To change the aspects, edit {job.targets['aspects']}, and give it to --aspects_file.")
    for warning in summary.warnings:
        tell(f"Warning: {warning}")


def _print_counts(summary: "Summary") -> None:
    from .display import print_table

    rows = []
    for aspect in summary.aspects:
        counts, mentions = summary.counts[aspect], summary.mentions[aspect]
        shares = [f"{counts[label]:,} ({counts[label] / max(1, mentions):.0%})" for label in summary.labels]
        rows.append([aspect, f"{mentions:,}", *shares])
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
