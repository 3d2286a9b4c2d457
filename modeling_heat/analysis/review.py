"""A row of the user's file once it is judged: what the job hands to the results, the findings and the report."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from ..inference.results import Opinion, Result, Statement


class JudgedText(NamedTuple):
    column: str
    text: str  # the user's own cell, which all spans index
    results: list[Result]  # of the aspects that it mentions
    opinions: list[Opinion]  # all of them, those under none of the aspects too
    statements: Sequence[Statement] = ()
    themes: Sequence[int | None] = ()  # of each statement, as an id in the file's `ThemeIndex`


class Review(NamedTuple):
    number: int  # from 1, as in the results file
    texts: list[JudgedText]  # one for each text column that holds a text
    note: str | None = None  # why nothing was judged
    id: str | None = None  # the file's own
    group: str | None = None
    day: date | None = None
    rating: float | None = None
    other_cells: Mapping[str, str] = {}  # the row's remaining columns by name, as text, for the report to show
