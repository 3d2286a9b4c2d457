"""Exact counts of reviews. They grow with the number of groups and days, not with the number of rows."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from .remarks import COMPLAINT, Remark
from .review import Review

BLANK_GROUP = "(blank)"


class Columns(NamedTuple):
    """The names of the user's columns from which each `Review` takes these fields. None: there is no such column."""

    id: str | None = None
    group: str | None = None
    date: str | None = None
    rating: str | None = None


@dataclass
class Slice:
    """Some judged reviews, and how many of them complain of each aspect. Under None: of any aspect."""

    reviews: int = 0
    complaints: Counter[str | None] = field(default_factory=Counter)


def joined(slices: Iterable[Slice]) -> Slice:
    whole = Slice()
    for part in slices:
        whole.reviews += part.reviews
        whole.complaints.update(part.complaints)
    return whole


def verdicts(review: Review) -> set[tuple[str, str]]:
    """The aspect and label of each of the review's rows in the results file."""
    results = (result for judged in review.texts for result in judged.results)
    return {(result["aspect"], result["label"]) for result in results if result["label"]}


class Counts:
    """A complaint is a negative verdict, as in the results file. A model without that label has mentions counted."""

    def __init__(self, aspects: list[str], labels: list[str], columns: Columns) -> None:
        self.aspects, self.columns = aspects, columns
        self.complaint_label = COMPLAINT if COMPLAINT in labels else None
        self.whole = Slice()
        self.by_group: dict[str, Slice] = defaultdict(Slice)
        self.by_day: dict[date, Slice] = defaultdict(Slice)
        self.beside: Counter[str] = Counter()  # by aspect: a negative opinion, under a verdict that is not negative
        self.unasked = 0  # reviews with a complaint under none of the aspects

    def add(self, review: Review, said: list[Remark]) -> None:
        complained = {aspect for aspect, label in verdicts(review) if self.complaint_label in (label, None)}
        slices = [self.whole, self.by_group[review.group or BLANK_GROUP]]
        if review.day:
            slices.append(self.by_day[review.day])
        for part in slices:
            part.reviews += 1
            if complained:
                part.complaints.update([None, *complained])
        criticised = {remark.aspect for remark in said if remark.label == COMPLAINT}
        self.unasked += None in criticised
        self.beside.update(aspect for aspect in criticised - complained if aspect)

    def ranked(self) -> list[str]:
        """The aspects, most complained of first."""
        return sorted(self.aspects, key=lambda aspect: (-self.whole.complaints[aspect], -self.beside[aspect]))
