"""Exact counts of reviews. They grow with the number of groups and days, not with the number of rows."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

COMPLAINT, PRAISE = "negative", "positive"
BLANK_GROUP = "(blank)"

# What is counted: a theme, by its id; complaints of an aspect, by its name; or None, for complaints of any aspect.
Subject = int | str | None


class Columns(NamedTuple):
    """The names of the user's columns from which each `Review` takes these fields. None: there is no such column."""

    id: str | None = None
    group: str | None = None
    date: str | None = None
    rating: str | None = None
    rating_unit: str = "stars"  # or "points"


@dataclass
class Slice:
    """A number of judged reviews, and how many of them have each subject."""

    reviews: int = 0
    having: Counter[Subject] = field(default_factory=Counter)


def joined(slices: Iterable[Slice]) -> Slice:
    whole = Slice()
    for part in slices:
        whole.reviews += part.reviews
        whole.having.update(part.having)
    return whole


class Counts:
    """A complaint is a negative verdict, as in the results file. A model without that label has mentions counted."""

    def __init__(self, aspects: list[str], labels: list[str], columns: Columns) -> None:
        self.aspects, self.columns = aspects, columns
        self.complaint_label = COMPLAINT if COMPLAINT in labels else None
        self.whole = Slice()
        self.by_group: dict[str, Slice] = defaultdict(Slice)
        self.by_day: dict[date, Slice] = defaultdict(Slice)
        self.undated = 0
        self.beside: Counter[str] = Counter()  # by aspect: a negative opinion, under a verdict that is not negative
        self.unasked = 0  # reviews with a negative opinion under none of the aspects

    def add(
        self,
        group: str | None,
        day: date | None,
        verdicts: set[tuple[str, str]],
        themes: set[int],
        criticised: set[str | None],
    ) -> None:
        """Count one review. `criticised` holds the aspects of its negative opinions, and None for one under none."""
        complained = {aspect for aspect, label in verdicts if self.complaint_label in (label, None)}
        subjects: list[Subject] = [*themes, *complained, None] if complained else [*themes]
        for part in (self.whole, self.by_group[group or BLANK_GROUP], *([self.by_day[day]] if day else [])):
            part.reviews += 1
            part.having.update(subjects)
        self.undated += day is None
        self.unasked += None in criticised
        self.beside.update(aspect for aspect in criticised - complained if aspect)

    def ranked(self) -> list[str]:
        """The aspects, most complained of first."""
        return sorted(self.aspects, key=lambda aspect: (-self.whole.having[aspect], -self.beside[aspect]))
