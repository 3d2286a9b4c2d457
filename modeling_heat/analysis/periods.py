"""Groups days into periods that are long enough to compare, and leaves out dates far from the rest."""

from collections.abc import Callable
from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .counts import Slice, joined

MAX_PERIODS = 24
MIN_REVIEWS = 25  # in the average period
_DAY = timedelta(1)


class Unit(NamedTuple):
    name: str
    days: int  # in its longest period
    start: Callable[[date], date]  # of the period that holds a day
    title: Callable[[date], str]

    def after(self, start: date) -> date:
        """The start of the next period."""
        return self.start(start + self.days * _DAY)


def day_title(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


_UNITS = [
    Unit("day", 1, lambda day: day, day_title),
    Unit("week", 7, lambda day: day - day.weekday() * _DAY, day_title),
    Unit("month", 31, lambda day: day.replace(day=1), lambda day: f"{day:%b %Y}"),
    Unit(
        "quarter",
        92,
        lambda day: date(day.year, day.month - (day.month - 1) % 3, 1),
        lambda day: f"Q{(day.month + 2) // 3} {day.year}",
    ),
    Unit("year", 366, lambda day: date(day.year, 1, 1), lambda day: str(day.year)),
    Unit("decade", 3653, lambda day: date(day.year // 10 * 10, 1, 1), lambda day: f"{day.year}s"),
]


class Period(NamedTuple):
    title: str
    first: date
    last: date
    counts: Slice


class Timeline(NamedTuple):
    unit: str
    periods: list[Period]  # consecutive, the empty ones too
    strays: int  # dated reviews outside them


def date_range(first: date, last: date) -> str:
    """A stretch of days, as the page's address names it."""
    return f"{first}..{last}"


def timeline(by_day: dict[date, Slice]) -> Timeline | None:
    """Periods of the finest unit that keeps to MAX_PERIODS and MIN_REVIEWS. A small file still gets two or more."""
    if not by_day:
        return None
    first, last = _main_stretch(by_day)
    reviews = sum(counts.reviews for day, counts in by_day.items() if first <= day <= last)
    options = [(unit, _starts(unit, first, last)) for unit in _UNITS]
    readable = [(unit, starts) for unit, starts in options if len(starts) <= MAX_PERIODS] or options[-1:]
    several = [(unit, starts) for unit, starts in readable if len(starts) > 1] or readable[:1]
    unit, starts = next((option for option in several if reviews >= MIN_REVIEWS * len(option[1])), several[-1])

    members: dict[date, list[Slice]] = {start: [] for start in starts}
    strays = 0
    for day, counts in by_day.items():
        if unit.start(day) in members:
            members[unit.start(day)].append(counts)
        else:
            strays += counts.reviews
    periods = [Period(unit.title(start), start, unit.after(start) - _DAY, joined(members[start])) for start in starts]
    return Timeline(unit.name, periods, strays)


def _starts(unit: Unit, first: date, last: date) -> list[date]:
    starts = [unit.start(first)]
    while starts[-1] < unit.start(last):
        starts.append(unit.after(starts[-1]))
    return starts


def _main_stretch(by_day: dict[date, Slice]) -> tuple[date, date]:
    """The middle 80% of the reviews, extended each way up to a gap of over a quarter of its length, and a week."""
    days = sorted(by_day)
    weights = [by_day[day].reviews for day in days]
    low, high = map(int, np.quantile(range(len(days)), [0.1, 0.9], weights=weights, method="inverted_cdf"))
    longest_gap = max((days[high] - days[low]) / 4, 7 * _DAY)
    gaps = [(before, after) for before, after in pairwise(days) if after - before > longest_gap]
    first = max((after for _, after in gaps if after <= days[low]), default=days[0])
    last = min((before for before, _ in gaps if before >= days[high]), default=days[-1])
    return first, last
