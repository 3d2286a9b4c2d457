"""A file of reviews as it was understood: its texts, and each row's id, group, date and rating."""

import sys
from collections.abc import Iterator
from typing import Any

from ..errors import HeatError
from ..tables.cells import as_text, is_blank, preview
from ..tables.columns import describe_texts, id_column, text_columns
from ..tables.dates import DateReader
from ..tables.ratings import RatingReader
from ..tables.readable import text_of
from ..tables.reading import read_table
from ..tables.repair import Repaired
from ..tables.snapshot import Snapshot
from .inputs import Input

MAX_GROUPS = 10_000
BLANK_GROUP = "(blank)"


class Source:
    """Opening it reads the whole file, so that every mistake is named before a model is loaded."""

    def __init__(self, given: Input, favour: Any = None) -> None:
        snapshot = Snapshot.of_file(given.path) if given.path else Snapshot("standard input", sys.stdin.buffer)
        self.table = table = read_table(snapshot, given)
        if next(table.rows(), None) is None:
            raise HeatError(
                f"{table.name} has a header and nothing below it. "
                "Give a file with at least one text, or --header_row 0 if that row is one."
            )
        self.group_column, self.date_column, self.rating_column = (
            table.column(name) if name else None for name in (given.group_by, given.date_column, given.rating_column)
        )
        self.id_column = self._id_column(given.id_column)
        self._texts = text_columns(table, given.text_column)
        self.text_columns = self._texts.chosen
        self._count_rows()
        self._groups = {} if self.group_column is None else self._spell_groups(self.group_column)
        self._dates, self._ratings = None, None
        if self.date_column is not None:
            self._dates = DateReader(table.cells(self.date_column), self._where(self.date_column), given.date_format)
        if self.rating_column is not None:
            self._ratings = RatingReader(table.cells(self.rating_column), self._where(self.rating_column))

    def name_of(self, column: int | None) -> str | None:
        return None if column is None else self.table.columns[column]

    @property
    def text_names(self) -> list[str]:
        return [self.table.columns[column] for column in self.text_columns]

    def understood(self) -> list[str]:
        """Each guess, with the flag that overrules it."""
        advice = "To judge several columns, give --text_column for each."
        lines = [*self.table.guesses, *describe_texts(self.table, self._texts, advice)]
        lines.append(f"First review: {preview(self._first_text)}")
        if self.id_column is not None:
            lines.append(f"Id: {self.name_of(self.id_column)!r} (--id_column).")
        lines += [reader.described for reader in (self._dates, self._ratings) if reader]
        return [*lines, f"Rows: {self.rows:,}."]

    def texts(self) -> Iterator[str]:
        """Each review as one text, as the model is to read it."""
        for _, cells in self.table.rows():
            parts = (text_of(cells[column]).text for column in self.text_columns)
            if text := "\n".join(filter(None, parts)):
                yield Repaired(text).text

    def details(self, cells: list[Any]) -> dict[str, Any]:
        """The fields of a `Review` that come from the row's other columns."""
        details: dict[str, Any] = {}
        if self.id_column is not None and not is_blank(cells[self.id_column]):
            details["id"] = as_text(cells[self.id_column])
        if self.group_column is not None:
            details["group"] = self._groups[_group(cells[self.group_column]).casefold()]
        if self._dates and self.date_column is not None:
            details["day"] = self._dates(cells[self.date_column])
        if self._ratings and self.rating_column is not None:
            details["rating"] = self._ratings(cells[self.rating_column])
        return details

    @property
    def warnings(self) -> list[str]:
        readers = (reader for reader in (self._dates, self._ratings) if reader)
        return [*self.table.warnings, *(warning for reader in readers for warning in reader.warnings)]

    def _where(self, column: int) -> str:
        return f"{self.table.name}, column {self.name_of(column)!r},"

    def _id_column(self, name: str | None) -> int | None:
        if name is None:
            return id_column(self.table)
        return None if name == "none" else self.table.column(name)

    def _count_rows(self) -> None:
        self.rows, self._first_text = 0, ""
        first = last = 0
        for last, cells in self.table.rows():
            self.rows += 1
            first = first or last
            if not self._first_text:
                readable = [text_of(cells[column]) for column in self.text_columns]
                self._first_text = next((cell.text for cell in readable if cell.text), "")
        if not self._first_text:
            raise HeatError(
                f"No row of {self.table.name} can be judged: in {', '.join(map(repr, self.text_names))}, "
                f"{readable[0].note}. Give --text_column with one of: {', '.join(self.table.columns)}."
            )
        self.blank_rows = max(0, last - first + 1 - self.rows - self.table.repeated_headers)

    def _spell_groups(self, column: int) -> dict[str, str]:
        """Each group's first spelling: "Harbour" and "harbour" are one."""
        spellings: dict[str, str] = {}
        for group in map(_group, self.table.cells(column)):
            spellings.setdefault(group.casefold(), group)
            if len(spellings) > MAX_GROUPS:
                raise HeatError(
                    f"The column {self.name_of(column)!r} has over {MAX_GROUPS:,} different values. "
                    "Group by a coarser one."
                )
        return spellings


def _group(cell: Any) -> str:
    return BLANK_GROUP if is_blank(cell) else " ".join(as_text(cell).split())
