"""What a user asks of `analyze` or `themes`, checked before any file is read."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any

from ..analysis.grouping import check_min_reviews
from ..errors import HeatError
from ..inference.names import Aspect, aspect_key
from ..inference.questions import read_aspects
from ..storage.files import FileName
from ..storage.folders import ModelName
from .inputs import Input


@dataclass(frozen=True, kw_only=True)
class Request(Input):
    """An input, what to ask of it, and where the answers go.

    Attributes:
        output: A .csv, .tsv, .xlsx, .jsonl or .parquet file: one row per review and mentioned aspect.
            None asks for no verdicts, only for themes.
        opinions, themes: Such files, with one row per opinion and one per theme.
        report, summary: HTML files: the whole report, and a summary of one page.
        aspects: Names, or `{"name": ..., "hints": [...]}`. By default the model's own.
        aspects_file: The same, from a file with one aspect a line.
        discover: Find the aspects in the reviews, and keep them in `OUTPUT.aspects.txt`.
        min_reviews: The fewest reviews that make a theme. By default it grows with their number, from 2.
        saved_themes: A JSON file that is read if it exists, and then written, so that themes keep their ids and titles.
        since: A day, such as "2026-02-01". The findings compare the time from that day with the time before it.
        readings: A folder in which what the model read is kept, so that a later run judges only new files.
    """

    output: FileName | None
    opinions: FileName | None = None
    themes: FileName | None = None
    report: FileName | None = None
    summary: FileName | None = None
    overwrite: bool = False
    aspects: Sequence[Any] | None = None
    aspects_file: FileName | None = None
    discover: bool = False
    mention_threshold: float | None = None
    min_reviews: int | None = None
    saved_themes: FileName | None = None
    since: str | date | None = None
    readings: FileName | None = None
    model: ModelName = None
    backend: str | None = None
    device: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.discover + (self.aspects is not None) + (self.aspects_file is not None) > 1:
            raise HeatError("--aspects, --aspects_file and --discover each name the aspects. Give one of them.")
        for role, page in (("report", self.report), ("summary", self.summary)):
            if page and Path(page).suffix.lower() not in (".html", ".htm"):
                raise HeatError(f"The {role} {page} would be HTML. End its name with .html.")
        if self.output is None and (self.discover or self.aspects or self.aspects_file or self.opinions):
            raise HeatError("Verdicts and opinions need a file of results. Give an output.")
        check_min_reviews(self.min_reviews)
        if self.first_day and not self.date_column:
            raise HeatError("No column of dates is chosen.", flags="--since needs one: give --date_column too.")

    @property
    def first_day(self) -> date | None:
        """`since`, as a date."""
        if self.since is None or isinstance(self.since, date):
            return self.since.date() if isinstance(self.since, datetime) else self.since
        try:
            return date.fromisoformat(str(self.since).strip())
        except ValueError as error:
            raise HeatError(f"{self.since!r} is not a day to compare from. Write it as 2026-02-01.") from error

    @property
    def targets(self) -> dict[str, Path]:
        """The files to write, by what they hold."""
        output = None if self.output is None else Path(self.output)
        discovered = (
            output.with_name(f"{output.stem}.aspects.txt") if self.discover and output and output.name else None
        )
        names = {"results": output, "opinions": self.opinions, "themes": self.themes, "report": self.report}
        names |= {"summary": self.summary, "aspects": discovered, "saved_themes": self.saved_themes}
        return {role: Path(name).expanduser() for role, name in names.items() if name}


def input_files(given: Input, *others: FileName | None) -> list[Path]:
    """The files that a run reads, which none of its outputs may replace. Standard input may be a file too."""
    return [path or Path("/dev/stdin") for path in given.paths] + [Path(name).expanduser() for name in others if name]


def named_aspects(aspects: Any) -> list[Aspect]:
    """The aspects, each once under its first spelling, with the hints of all its spellings."""
    asked = read_aspects(aspects)
    if asked.spans or not asked.aspects:
        raise HeatError("The aspects must be given by name.", flags="For example: --aspects food,service.")
    distinct: dict[str, Aspect] = {}
    for aspect in asked.aspects:
        first = distinct.get(aspect_key(aspect.name), aspect)
        distinct[aspect_key(aspect.name)] = Aspect(first.name, tuple(dict.fromkeys(first.hints + aspect.hints)))
    return list(distinct.values())
