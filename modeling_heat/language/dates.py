"""One cell's text to a day: in digits, as a count of days or seconds, or in words of any language."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Any

_DAY_AND_MONTH = re.compile(r"(?<!\d)(?<!\d[/.:-])(\d{1,2})[/.-] ?(\d{1,2})[/.-] ?(\d{4}|\d{2})(?!\d)")
_FULL_YEAR = re.compile(r"(?<!\d)(?<!:\d\d[.,])(19|20)\d\d(?!\d)")  # and not a fraction of a second
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)")
_SPACED_NUMBERS = re.compile(r"\d\d?\W+\d\d?\W+\d{2,4}")
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_CLOCK = r"\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[ap]\.?m\b\.?)?|\d\d? ?[ap]m\b"
_TIME = re.compile(rf"({_CLOCK})( ?(Z|UTC|GMT|(?-i:[A-Z]{{1,2}}[SD]?T))\b)?( ?[+-]\d\d:?\d\d)?", re.IGNORECASE)
_EXCEL_ZERO, _UNIX_ZERO = date(1899, 12, 30), date(1970, 1, 1)
_EXCEL_DAYS = range(20_000, 80_000)  # 1954 to 2119
_UNIX_SECONDS = range(10**8, 10**10)  # 1973 to 2286
_MAX_CHARACTERS = 100
_ANY_DAY = date(2000, 1, 1)


def day_and_month(text: str) -> re.Match[str] | None:
    """A day and a month in either order, and then a year. Beside a full year, "15. 10.30" and the like are not that."""
    matches = _DAY_AND_MONTH.finditer(text)
    return next((match for match in matches if len(match[3]) == 4 or not _FULL_YEAR.search(text)), None)


@lru_cache(maxsize=20_000)
def by_format(text: str, date_format: str) -> date | None:
    """The format need not describe a weekday or a time beside the date."""
    bare = day_and_month(text)
    for part in (text, bare[0] if bare else text.partition(" ")[0], _without_time(text)):
        with suppress(ValueError, re.error):
            return datetime.strptime(part, date_format).date()
    return None


def is_in_digits(text: str) -> bool:
    return bool(_YEAR_FIRST.search(text) or _NUMBER.fullmatch(text) or day_and_month(text))


def from_digits(text: str, day_first: bool) -> date | None:
    """`day_first` is used only where both orders make a date."""
    with suppress(ValueError, OverflowError):
        if _NUMBER.fullmatch(text):  # 050124 is a day, a month and a year, and not a count of days
            return None if text.startswith("0") else _from_number(int(re.split("[.,]", text)[0]))
        if match := day_and_month(text):
            first, second = int(match[1]), int(match[2])
            day, month = (first, second) if first > 12 or (day_first and second <= 12) else (second, first)
            return date(int(match[3]) if len(match[3]) == 4 else datetime.strptime(match[3], "%y").year, month, day)
        if match := _YEAR_FIRST.search(text):
            return date(*map(int, match.groups()))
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


def from_words(text: str, language: str | None = None) -> date | None:
    """A date such as "8 janvier 2024". It must give the year and the month. `language` is tried first."""
    return _absolute(text, language)[0] or _absolute(text, None)[0]


def counted_back(text: str, today: date = _ANY_DAY, language: str | None = None) -> date | None:
    """A date such as "3 weeks ago" or "gestern"."""
    text = _without_time(text)
    if text.isascii() and not re.search(r"\d ?[a-z]|[a-z]{4}", text, re.IGNORECASE):  # "n/a" is Estonian for a week
        return None
    day = _parsed(text, language, today)[0] or _parsed(text, None, today)[0]
    return day if day and day <= today else None


def language_of(texts: Sequence[str]) -> str | None:
    """The language in which most of these dates can be read: "listopada" is November in Polish, October in Croatian."""
    languages = dict.fromkeys(filter(None, (_absolute(text, None)[1] for text in texts)))
    return max(languages, key=lambda tried: sum(bool(_absolute(text, tried)[0]) for text in texts), default=None)


def _absolute(text: str, language: str | None) -> tuple[date | None, str | None]:
    """The day and its language. Words before the date are dropped one by one: "Reviewed in Canada on March 5, 2023"."""
    text = _without_time(text)
    if not re.search(r"\d\d", text) or _SPACED_NUMBERS.match(text):  # "05 01 2024" does not show its order
        return None, None
    while not (found := _parsed(text, language, None))[0]:
        first, _, text = text.partition(" ")
        if re.search(r"\d", first) or not re.search(r"(19|20)\d\d", text) or text.lower() == text.upper():
            break
    return found


def _without_time(text: str) -> str:
    """With the time of day gone, a large file has few different dates, and each is parsed once."""
    return " ".join(_TIME.sub(" ", text).split()).strip(",") if len(text) <= _MAX_CHARACTERS else ""


@lru_cache(maxsize=20_000)
def _parsed(text: str, language: str | None, today: date | None) -> tuple[date | None, str | None]:
    """The day and its language. With `today`, only dates that are relative to it are read."""
    from dateparser.date import DateDataParser  # slow, and most files have their dates in digits

    settings: dict[str, Any] = {"IGNORE_SURROUNDING_TEXT": True, "TIMEZONE": "UTC"}
    if today:
        settings |= {"PARSERS": ["relative-time"], "RELATIVE_BASE": datetime.combine(today, time(12))}
    else:
        settings |= {"PARSERS": ["absolute-time"], "REQUIRE_PARTS": ["month", "year"], "PREFER_DAY_OF_MONTH": "first"}
    try:
        found = DateDataParser(locales=[language] if language else None, settings=settings).get_date_data(text)
    except (ValueError, OverflowError):
        return None, None
    # In "Blorf 8, 2024" the unknown month is passed over, which would make the day the month.
    lost_month = (
        not today and found.period != "day" and len(re.findall(r"\d+", text)) > 1 and text.lower() != text.upper()
    )
    return (None, None) if not found.date_obj or lost_month else (found.date_obj.date(), found.locale)
