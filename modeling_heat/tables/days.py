"""The day of each row of a table. A date such as "3 weeks ago" counts back from the day the row was collected."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from datetime import date
from typing import Any

from ..errors import HeatError
from .cells import as_text, preview
from .columns import date_column, retrieval_date_column
from .dates import DateReader
from .table import Table

Origin = Callable[[list[Any]], date | None]  # gives the day to count back from, for a row's cells


class Days:
    """Call it with a row's cells. `relative_to` is a day or a column of days; by default, one such as `scraped_at`."""

    def __init__(self, table: Table, column: int, date_format: str | None = None, relative_to: Any = None) -> None:
        self._column = column
        self._origin, origin_name = _origin(table, column, date_format, relative_to)
        origins = self._origin and (self._origin(cells) for _, cells in table.rows())
        self._reader = DateReader(table.cells(column), table.where(column), date_format, origins)
        self.described, self.warnings = self._reader.described, self._reader.warnings
        if self._reader.counts_back:
            self.described += f" Relative dates count back from {origin_name} (--relative_to)."
            self.warnings.append(
                f"Relative dates were counted back from {origin_name}. They are rough: 'a year ago' can be months off."
            )

    def __call__(self, cells: list[Any]) -> date | None:
        return self._reader(cells[self._column], self._origin(cells) if self._origin else None)


def days_for_comparing(
    table: Table, column: int | None, date_format: str | None, relative_to: Any
) -> Callable[[list[Any]], Hashable] | None:
    """What gives a row's date when files are compared. The column is guessed if need be, and need not be readable."""
    if (dates := date_column(table) if column is None else column) is None:
        return None
    try:
        return Days(table, dates, date_format, relative_to)
    except HeatError:
        return lambda cells: as_text(cells[dates]).strip()


def _origin(table: Table, dates: int, date_format: str | None, relative_to: Any) -> tuple[Origin | None, str]:
    """The origin, and its name for messages."""
    if relative_to is None:
        if (column := retrieval_date_column(table)) is not None and column != dates:
            with suppress(HeatError):  # most files do not need it
                return _origin_in(table, column, date_format)
        return None, ""
    if (column := table.find(str(relative_to))) is not None:
        return _origin_in(table, column, date_format)
    try:
        day = DateReader([relative_to], "", None)(relative_to)
    except HeatError as error:
        raise HeatError(
            f"{preview(relative_to)} is neither a column of {table.name} nor a clear day such as 2025-06-15.",
            flags="Give one of those to --relative_to.",
        ) from error
    return (lambda _: day), str(day)


def _origin_in(table: Table, column: int, date_format: str | None) -> tuple[Origin, str]:
    try:
        reader = DateReader(table.cells(column), table.where(column), None)
    except HeatError:
        if not date_format:
            raise
        reader = DateReader(table.cells(column), table.where(column), date_format)
    return (lambda cells: reader(cells[column])), repr(table.columns[column])
