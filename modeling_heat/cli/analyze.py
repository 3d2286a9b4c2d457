"""Judge a spreadsheet of reviews, and report what customers say."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from ..errors import printable
from ..tables.cells import counted
from ..tables.notices import tell
from . import options

if TYPE_CHECKING:
    from ..analysis.summary import Summary


def add_arguments(parser: ArgumentParser) -> None:
    options.add_reviews(parser)
    parser.add_argument("--output", required=True, help="the results: .csv, .tsv, .xlsx, .jsonl or .parquet")
    parser.add_argument("--report", help="an HTML report to write as well")
    parser.add_argument("--summary", help="an HTML summary of one page, for printing")
    parser.add_argument("--themes", help="a table to write as well, with a row for each theme")
    parser.add_argument("--opinions", help="a table to write as well, with a row for each opinion")
    options.add_questions(parser)
    parser.add_argument("--discover", action="store_true", help="find the aspects; keep them in OUTPUT.aspects.txt")
    parser.add_argument("--rating_column", help="a column of stars or scores, to see what each complaint costs")
    parser.add_argument("--rating_order", type=options.names, help="a scale's answers, worst first: bad,fair,good")
    parser.add_argument("--group_by", help="a column to compare by, such as branch; or language, which needs no column")
    parser.add_argument("--date_column", help="a column of dates, to see what changed")
    parser.add_argument("--date_format", help="such as %%d/%%m/%%Y, where the dates themselves do not show it")
    parser.add_argument("--relative_to", help="the day, or a column of days, from which '3 weeks ago' counts back")
    parser.add_argument("--since", help="a day such as 2026-02-01: compare the time from it with the time before it")
    parser.add_argument("--id_column", help="shown in the report (default: one named like an id); none for none")
    options.add_themes(parser)
    parser.add_argument("--readings", help="a folder that keeps what the model read, so that no file is judged twice")
    options.add_model(parser, default="by the file's languages")
    parser.add_argument("--overwrite", action="store_true", help="replace files that exist")


def run(args: Namespace) -> None:
    from ..jobs.job import Job
    from ..jobs.request import Request

    job = Job(options.filled(Request, args))
    if (summary := job.run()) is None:
        return
    if summary.findings:
        print(*map(printable, summary.findings), "", sep="\n")
    _print_counts(summary, all_aspects=bool(job.asked or job.discovered))
    encoding = job.source.table.encoding
    if encoding and not encoding.lower().startswith(("utf", "ascii")):
        print(f"Read as {encoding}.")
    print(printable("Wrote " + " and ".join(map(str, job.targets.values()))))
    if job.discovered:
        print(printable(f"To change the aspects, edit {job.targets['aspects']}, and give it to --aspects_file."))
    for warning in summary.warnings:
        tell(f"Warning: {warning}")


def _print_counts(summary: "Summary", all_aspects: bool) -> None:
    """Of the model's own aspects, which the user did not ask for, only those that come up are shown."""
    from .display import print_table

    rows = []
    for aspect in summary.aspects:
        counts, mentions = summary.counts[aspect], summary.mentions[aspect]
        shares = [f"{counts[label]:,} ({counts[label] / max(1, mentions):.0%})" for label in summary.labels]
        if mentions or all_aspects:
            rows.append([aspect, f"{mentions:,}", *shares])
    if rows:
        print_table(["aspect", "mentions", *summary.labels], rows)
        print()
    without = f"{summary.without_mention:,} with none of " + ("these aspects" if rows else "the model's own aspects")
    print(f"{counted(summary.rows, 'row')} of {summary.text_column!r}; {without}.")
    for reason, count in summary.not_judged.items():
        print(f"{count:,} not judged: {reason}.")
    if summary.title_rows:
        print(f"{summary.title_rows:,} above the header, and passed over.")
    if summary.blank_rows:
        print(f"{summary.blank_rows:,} wholly blank, and passed over.")
