"""Reading a column of dates without guessing whether the day or the month comes first."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Any

from ..errors import HeatError
from .cells import is_blank, preview

_NUMERIC = re.compile(r"(?<!\d)(?<!\d[/.:-])(\d{1,2})[/.-] ?(\d{1,2})[/.-] ?(\d{4}|\d{2})(?!\d)")
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_EXCEL_ZERO, _UNIX_ZERO = date(1899, 12, 30), date(1970, 1, 1)
_EXCEL_DAYS = range(20_000, 80_000)  # 1954 to 2119
_UNIX_SECONDS = range(10**8, 10**10)  # 1973 to 2286
_BLANK_SHARE = 0.2
_FIX = "Give --date_format, such as %d/%m/%Y or %m/%d/%Y."


class DateReader:
    def __init__(self, cells: Iterable[Any], where: str, date_format: str | None) -> None:
        """Settle the order of day and month from the whole column, or refuse."""
        self.date_format, self.day_first = date_format, False
        day_first = month_first = either = example = unreadable = None
        filled = unread = blank = 0
        typed_days: set[int] = set()  # the days of the month in cells that a spreadsheet holds as dates
        for cell in cells:
            if is_blank(cell):
                blank += 1
                continue
            filled += 1
            if self(cell) is None:
                unread, unreadable = unread + 1, unreadable or cell
                continue
            example = example or cell
            if isinstance(cell, date):
                typed_days.add(cell.day)
            if isinstance(cell, str) and not date_format and (match := _NUMERIC.search(cell)):
                first, second = int(match[1]), int(match[2])
                if first > 12 >= second:
                    day_first = cell
                elif second > 12 >= first:
                    month_first = cell
                elif first != second:
                    either = cell
        if example is None:
            found = f"Its first value is {preview(unreadable)}" if filled else "It is empty"
            fix = (
                f"which does not fit {date_format}" if date_format else "and --date_format can describe any other form"
            )
            raise HeatError(f"{where} holds no date that can be read. {found}, {fix}. Or choose another column.")
        if (day_first or month_first) and not either and len(typed_days) > 2 and max(typed_days) <= 12:
            raise HeatError(
                f"{where} holds {day_first or month_first!r} as text, and as dates only days up to the 12th. A "
                "spreadsheet does that when it swaps day and month. Give the original export, or --date_format "
                "if the dates are right."
            )
        if day_first and month_first:
            raise HeatError(f"{where} has both {day_first!r} and {month_first!r}. Write all dates in one order.")
        if either and not (day_first or month_first):
            raise HeatError(f"{where} has dates such as {either!r}, where day or month may come first. {_FIX}")
        self.day_first = day_first is not None
        example = either or example
        self.described = f"Dates: {preview(example)} is {self(example):%d %B %Y} (--date_format)."
        missed = f"Reviews with no readable date, such as {preview(unreadable)}, are not in the trend: {unread:,}."
        self.warnings = [missed] if unread else []
        if blank > _BLANK_SHARE * (filled + blank):
            self.warnings.append(f"Reviews without a date are not in the trend: {blank:,}.")

    def __call__(self, cell: Any) -> date | None:
        if isinstance(cell, date):
            day: date | None = cell.date() if isinstance(cell, datetime) else cell
        else:
            day = None if is_blank(cell) else _parse(str(cell).strip(), self.date_format, self.day_first)
        return day if day and 1900 < day.year < 2200 else None  # 1900-01-01 and 9999-12-31 stand for "unknown"


@lru_cache(maxsize=20_000)
def _parse(text: str, date_format: str | None, day_first: bool) -> date | None:
    if len(text) > 100:
        return None
    if date_format:  # it need not describe a weekday or a time beside the date
        bare = _NUMERIC.search(text)
        for part in (text, bare[0] if bare else text.partition(" ")[0]):
            with suppress(ValueError, re.error):
                return datetime.strptime(part, date_format).date()
        return None
    with suppress(ValueError, OverflowError):
        if iso := _ISO.search(text):
            return date.fromisoformat(iso[0])
        if _NUMBER.fullmatch(text):  # 050124 is a day, a month and a year, and no count of days
            return None if text.startswith("0") else _from_number(int(re.split("[.,]", text)[0]))
        return _from_words(text, day_first)
    return None


def _from_number(number: int) -> date | None:
    """Excel's days, 20250131 with or without a time, or Unix time in seconds, milliseconds or finer."""
    digits = str(number)
    if number in _EXCEL_DAYS:
        return _EXCEL_ZERO + timedelta(number)
    if len(digits) in (8, 14) and digits.startswith(("19", "20")):
        return date.fromisoformat(digits[:8])
    for per_second in (1, 10**3, 10**6, 10**9):
        if number // per_second in _UNIX_SECONDS:
            return _UNIX_ZERO + timedelta(seconds=number // per_second)
    return None


def _from_words(text: str, day_first: bool) -> date | None:
    from dateutil import parser

    numeric = _NUMERIC.search(text)
    if not numeric and re.match(r"\d\d?\W+\d\d?\W+\d{4}", text):
        return None  # a form whose order of day and month was not checked
    text = numeric[0] if numeric else re.sub("[年月]", "/", text).replace("日", " ")
    among_words = re.search(r"\b(19|20)\d\d\b", text) is not None  # "Reviewed in Canada on March 3, 2024"
    options = {"dayfirst": day_first and numeric is not None, "ignoretz": True, "fuzzy": among_words}
    # Parsing twice shows whether the text gave the year and the month, or the default did.
    first, second = (parser.parse(text, default=datetime(2000 + n, n, 1), **options) for n in (1, 2))
    return first.date() if first == second else None
