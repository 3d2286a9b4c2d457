"""The parts of a finding: words, counts that lead to their reviews, and how figures are written."""

from collections.abc import Iterable
from typing import NamedTuple


class Link(NamedTuple):
    text: str
    reviews: int
    filters: dict[str, str | None]  # as the report's filters.js reads them


class Name(str):
    """Words from the user's file. The page isolates them, so that right-to-left text does not reorder a sentence."""


Words = list[str | Link]


class Finding(NamedTuple):
    kind: str  # "theme", "aspects", "changed" or "where"
    words: Words
    found: bool = True  # False where it only says that nothing was found, or that nothing could be tested

    def __str__(self) -> str:
        return "".join(word if isinstance(word, str) else word.text for word in self.words)


def count_link(reviews: int, **filters: str | None) -> Link:
    return Link(f"{reviews:,}", reviews, filters)


def reviews_link(reviews: int, **filters: str | None) -> Link:
    return Link(f"{reviews:,} review{'' if reviews == 1 else 's'}", reviews, filters)


def listed(items: Iterable[Words]) -> Words:
    return [word for item in items for word in (", ", *item)][1:]


def one_line(name: str | None, length: int = 80) -> Name:
    """A user's words on one line, cut with an ellipsis if they are too long."""
    name = " ".join((name or "").split())
    return Name(name if len(name) <= length else f"{name[: length - 1]}…")


def percent(count: int, total: int) -> str:
    share = count / total if total else 0
    return f"{share:.1%}" if 0.0005 <= share < 0.01 else "<0.1%" if 0 < share < 0.0005 else f"{share:.0%}"


def stars(amount: float) -> str:
    return f"{amount:z.2f}" if abs(amount) < 0.095 else f"{amount:.1f}"
