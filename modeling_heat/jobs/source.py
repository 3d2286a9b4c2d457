"""The user's files of reviews as one table: its texts, and each row's id, group, date and rating."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from ..analysis.counts import BLANK_GROUP
from ..errors import HeatError
from ..tables.cells import as_text, counted, is_blank, name_key, preview, value_key
from ..tables.columns import describe_texts, id_column, text_columns
from ..tables.days import Days, days_for_comparing
from ..tables.joining import joined
from ..tables.ratings import RatingReader
from ..tables.readable import texts_in
from ..tables.reading import read_tables
from ..tables.repair import Repaired
from ..tables.unique_rows import UniqueRows
from ..tables.word_scales import Favour
from .inputs import Input
from .languages import LANGUAGE_COLUMN, Languages

MAX_GROUPS = 10_000


class Source:
    """Opening it reads all the files, so that every mistake is named before any review is judged.

    Args:
        favour: Orders the answers of a rating scale in words, where the user has not.

    Attributes:
        table: The rows of all files, without repeated reviews, which `repeats` counts.
        files: The name and the number of rows of each file, in the order of the rows.
        file_column: With several files, the column that says which one a row is from.
        group_name: What reviews are compared by: a column, or their language if it is asked for or differs.
    """

    def __init__(self, given: Input, favour: Favour | None = None) -> None:
        parts = read_tables(given.paths, given)
        self.table = table = parts[0] if len(parts) == 1 else joined(parts)
        self.file_column = None if len(parts) == 1 else len(table.columns) - 1
        has_language = LANGUAGE_COLUMN in map(name_key, table.columns)
        asks_language = name_key(given.group_by or "") == LANGUAGE_COLUMN and not has_language
        group_by = None if asks_language else given.group_by
        self.group_column, self.date_column, self.rating_column = (
            table.column(name) if name else None for name in (group_by, given.date_column, given.rating_column)
        )
        self.id_column = self._id_column(given.id_column)
        taken = [self.file_column, self.date_column, self.rating_column]
        self._texts = text_columns(table, given.text_column, without=taken)
        self.text_columns = self._texts.chosen

        day_of = None
        if len(parts) > 1:
            day_of = days_for_comparing(table, self.date_column, given.date_format, given.relative_to)
        unique = UniqueRows(table, parts, self.text_columns, self.id_column, day_of)
        self.table = table = unique.table
        self.files, self.rows, self.repeats = unique.files, sum(file.rows for file in unique.files), unique.repeats
        self.blank_rows, self._translated = unique.blank_rows, unique.translated
        self.languages = Languages(table, self.text_columns)
        self._by_language = asks_language or (not group_by and self.languages.are_mixed)
        self.group_name = LANGUAGE_COLUMN if self._by_language else self.name_of(self.group_column)

        self._groups = {} if self.group_column is None else self._spell_groups(self.group_column)
        self._days, self._ratings = None, None
        if self.date_column is not None:
            self._days = Days(table, self.date_column, given.date_format, given.relative_to)
        if (column := self.rating_column) is not None:
            self._ratings = RatingReader(table.cells(column), table.where(column), given.rating_order, favour)
            if len(parts) > 1:
                for name, rows in groupby(table.rows(), lambda row: row[1][-1]):
                    self._ratings.check_file(name, [cells[column] for _, cells in rows])
        self.rating_unit = self._ratings.unit if self._ratings else "stars"
        readers = [reader for reader in (self._days, self._ratings) if reader]
        self.warnings = [*table.warnings, *(warning for reader in readers for warning in reader.warnings)]

    def name_of(self, column: int | None) -> str | None:
        return None if column is None else self.table.columns[column]

    @property
    def text_names(self) -> list[str]:
        return [self.table.columns[column] for column in self.text_columns]

    def understood(self) -> list[str]:
        """Each guess, with the flag that overrules it."""
        advice = "To judge several columns, give --text_column for each."
        lines = [*self.table.guesses, *describe_texts(self.table, self._texts, advice)]
        lines.append(f"First review: {preview(next(self.texts(), ''))}")
        if self._translated:
            lines.append(
                f"Translated by Google, and judged in one language only: {counted(self._translated, 'review')}."
            )
        if self.id_column is not None:
            lines.append(f"Id: {self.name_of(self.id_column)!r} (--id_column).")
        lines += [reader.described for reader in (self._days, self._ratings) if reader]
        repeats = f", after leaving out {counted(self.repeats, 'repeat')}" if self.repeats else ""
        return [*lines, f"Rows: {self.rows:,}{repeats}."]

    def texts(self) -> Iterator[str]:
        """Each review as one text, as the model is to read it."""
        for _, cells in self.table.rows():
            if text := "\n".join(Repaired(text).text for text in texts_in(cells, self.text_columns)):
                yield text

    def details(self, cells: list[Any]) -> dict[str, Any]:
        """The fields of a `Review` that come from the row's other columns."""
        used = {*self.text_columns, self.id_column, self.group_column, self.date_column, self.rating_column}
        others = (column for column, cell in enumerate(cells) if column not in used and not is_blank(cell))
        details: dict[str, Any] = {"other_cells": {self.name_of(column): as_text(cells[column]) for column in others}}
        if self.id_column is not None and not is_blank(cells[self.id_column]):
            details["id"] = as_text(cells[self.id_column])
        if self.group_column is not None:
            details["group"] = self._groups[value_key(_group(cells[self.group_column]))]
        elif self._by_language:
            details["group"] = self.languages.name_of(cells)
        if self._days:
            details["day"] = self._days(cells)
        if self._ratings and self.rating_column is not None:
            details["rating"] = self._ratings(cells[self.rating_column])
        return details

    def _id_column(self, name: str | None) -> int | None:
        if name is None:
            return id_column(self.table)
        return None if name == "none" else self.table.column(name)

    def _spell_groups(self, column: int) -> dict[str, str]:
        """Each group's first spelling: "Harbour" and "harbour." are one."""
        spellings: dict[str, str] = {}
        for group in map(_group, self.table.cells(column)):
            spellings.setdefault(value_key(group), group)
            if len(spellings) > MAX_GROUPS:
                raise HeatError(
                    f"The column {self.name_of(column)!r} has over {MAX_GROUPS:,} different values. "
                    "Group by a coarser one."
                )
        return spellings


def _group(cell: Any) -> str:
    return BLANK_GROUP if is_blank(cell) else " ".join(as_text(cell).split())
