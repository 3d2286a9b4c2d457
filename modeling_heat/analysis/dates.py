"""Reading a column of dates without guessing whether the day or the month comes first."""

import re
from collections.abc import Iterable
from datetime import date, datetime
from typing import Any

from dateutil import parser

from ..errors import HeatError

_NUMERIC = re.compile(r"\s*(\d{1,2})[/.-] ?(\d{1,2})[/.-] ?\d{2,4}\b")


class DateReader:
    def __init__(self, cells: Iterable[Any], where: str, date_format: str | None) -> None:
        """Settle the order of day and month from the whole column, or refuse."""
        self.date_format, self.day_first = date_format, False
        day_first = month_first = either = None
        readable = False
        for cell in cells:
            readable = readable or self(cell) is not None
            if isinstance(cell, str) and not date_format and (match := _NUMERIC.match(cell)):
                first, second = int(match[1]), int(match[2])
                if first > 12 >= second:
                    day_first = cell
                elif second > 12 >= first:
                    month_first = cell
                elif first != second:
                    either = cell
        fix = "Give --date_format, such as %d/%m/%Y or %m/%d/%Y."
        if not readable:
            raise HeatError(f"{where} holds no date that can be read. Choose another column. Or: {fix}")
        if day_first and month_first:
            raise HeatError(f"{where} has both {day_first!r} and {month_first!r}. Write all dates in one order.")
        if either and not (day_first or month_first):
            raise HeatError(f"{where} has dates such as {either!r}, where day or month may come first. {fix}")
        self.day_first = day_first is not None

    def __call__(self, cell: Any) -> date | None:
        day = self._parse(cell)
        return day if day and 1900 < day.year < 2200 else None  # 1900-01-01 and 9999-12-31 stand for "unknown"

    def _parse(self, cell: Any) -> date | None:
        if isinstance(cell, date):
            return cell.date() if isinstance(cell, datetime) else cell
        text = "" if cell is None else str(cell).strip()
        try:
            if self.date_format:
                return datetime.strptime(text, self.date_format).date()
            if not text or len(text) > 60 or (text.replace(".", "", 1).isdecimal() and len(text) != 8):
                return None
            if text[4:5] == "-" and len(text) >= 10:
                return date.fromisoformat(text[:10])
            text = re.sub("[年月]", "/", text).replace("日", " ")
            day_first = self.day_first and not text[:4].isdecimal()
            # Parsing twice shows whether the text gave the year and the month, or the default did.
            first, second = (
                parser.parse(text, default=datetime(2000 + n, n, 1), dayfirst=day_first, ignoretz=True) for n in (1, 2)
            )
            return first.date() if first == second else None
        except (ValueError, OverflowError, re.error):
            return None
