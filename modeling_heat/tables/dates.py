"""Reading a column of dates. The whole column shows their language, and whether the day or the month comes first."""

import re
from collections.abc import Iterable
from datetime import date, datetime
from itertools import repeat
from typing import Any

from ..errors import HeatError
from ..language.dates import by_format, counted_back, day_and_month, from_digits, from_words, is_in_digits, language_of
from .cells import is_blank, preview

_BLANK_SHARE = 0.2
_SAMPLED_FORMS = 24  # different wordings, from which the language is told
_HOPELESS_CELLS = 100  # after so many unreadable cells and no readable one, the column holds something else


class DateReader:
    """Call it with a cell of the column, and with that row's origin if it has one.

    Args:
        where: The file and the column, for messages.
        origins: For each cell, the day from which a date such as "3 weeks ago" counts back.
    """

    def __init__(
        self, cells: Iterable[Any], where: str, date_format: str | None, origins: Iterable[date | None] | None = None
    ) -> None:
        column = list(zip(cells, origins or repeat(None), strict=False))
        filled = [(cell, origin) for cell, origin in column if not is_blank(cell)]
        texts = [cell.strip() for cell, _ in filled if isinstance(cell, str) and not date_format]
        wordings = {re.sub(r"\d", "", text): text for text in texts if not is_in_digits(text)}
        self.date_format, self.day_first = date_format, False
        self.language = language_of(list(wordings.values())[:_SAMPLED_FORMS])

        read: list[tuple[Any, date | None]] = []
        unread: list[Any] = []
        for cell, origin in filled:
            if self(cell, origin):
                read.append((cell, origin))
            elif len(unread) == _HOPELESS_CELLS and not read and len(wordings) > _HOPELESS_CELLS:
                break
            else:
                unread.append(cell)
        if origins is None and len(unread) > len(read):
            _refuse_relative(unread, where)
        if not read:
            found = f"Its first value is {preview(unread[0])}" if unread else "It is empty"
            misfit = f", which does not fit {date_format}" if date_format and unread else ""
            raise HeatError(
                f"{where} holds no date that can be read. {found}{misfit}. Choose another column.",
                flags="" if date_format else "Or describe the dates with --date_format.",
            )

        unclear = None if date_format else self._settle_order([cell for cell, _ in read], where)
        example, origin = (unclear, None) if unclear else read[0]
        self.described = f"Dates: {preview(example)} is {self(example, origin):%d %B %Y} (--date_format)."
        self.warnings = []
        if unread:
            self.warnings.append(
                f"Reviews with no readable date, such as {preview(unread[0])}, are not in the trend: {len(unread):,}."
            )
        if (blank := len(column) - len(filled)) > _BLANK_SHARE * len(column):
            self.warnings.append(f"Reviews without a date are not in the trend: {blank:,}.")
        self.counts_back = origins is not None and any(self(cell) is None for cell, _ in read)

    def __call__(self, cell: Any, origin: date | None = None) -> date | None:
        if isinstance(cell, date):
            day: date | None = cell.date() if isinstance(cell, datetime) else cell
        elif is_blank(cell):
            day = None
        else:
            day = self._from_text(str(cell).strip(), origin)
        return day if day and 1900 < day.year < 2200 else None  # 1900-01-01 and 9999-12-31 stand for "unknown"

    def _from_text(self, text: str, origin: date | None) -> date | None:
        if self.date_format:
            day = by_format(text, self.date_format)
        else:
            day = from_digits(text, self.day_first) if is_in_digits(text) else from_words(text, self.language)
        return counted_back(text, origin, self.language) if origin and not day and not is_in_digits(text) else day

    def _settle_order(self, cells: list[Any], where: str) -> str | None:
        """Set `day_first`, or refuse. Returns a cell that could be read in both orders, if there is one."""
        day_first = month_first = either = None
        for cell in cells:
            if isinstance(cell, str) and (match := day_and_month(cell)):
                first, second = int(match[1]), int(match[2])
                if first > 12:
                    day_first = cell
                elif second > 12:
                    month_first = cell
                elif first != second:
                    either = cell
        typed_days = {cell.day for cell in cells if isinstance(cell, date)}  # in cells that a spreadsheet converted
        if (day_first or month_first) and not either and len(typed_days) > 2 and max(typed_days) <= 12:
            raise HeatError(
                f"{where} holds {day_first or month_first!r} as text, and as dates only days up to the 12th. A "
                "spreadsheet does that when it swaps day and month. Use the original export.",
                flags="If the dates are right, give --date_format.",
            )
        if day_first and month_first:
            raise HeatError(f"{where} has both {day_first!r} and {month_first!r}. Write all dates in one order.")
        if either and not (day_first or month_first):
            raise HeatError(
                f"{where} has dates such as {either!r}, where day or month may come first. Write them as 2025-01-31.",
                flags="Or give --date_format, such as %d/%m/%Y or %m/%d/%Y.",
            )
        self.day_first = day_first is not None
        return either


def _refuse_relative(cells: list[Any], where: str) -> None:
    sample = [str(cell) for cell in cells[:_SAMPLED_FORMS]]
    if 2 * len(relative := list(filter(counted_back, sample))) > len(sample):
        raise HeatError(
            f"{where} holds relative dates such as {preview(relative[0])}, which need a day to count back from. "
            "Add a column called 'retrieval date' with the day on which the reviews were collected.",
            flags="Or give that day, or its column, to --relative_to.",
        )
