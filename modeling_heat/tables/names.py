"""Telling a column's name from a value, and what a name says about its column."""

import re
from typing import Any

from .cells import name_key, word_count

HEAD_ROWS = 200  # the rows from which a file's layout is guessed


def name_keys(names: str) -> set[str]:
    return set(map(name_key, names.split()))


TEXT_NAMES = name_keys("text review review_text review_body comment feedback sentence body content")
_COMMON_NAMES = name_keys("id date timestamp rating score star name email title aspect label")


def names_text(cell: Any) -> bool:
    """Whether it is a usual name for the column of reviews."""
    return isinstance(cell, str) and name_key(cell) in TEXT_NAMES


def is_common_name(cell: Any) -> bool:
    """Whether it is a usual name for one of the other columns."""
    return name_key(str(cell)) in _COMMON_NAMES


def has_word(name: str, words: set[str]) -> bool:
    """Whether a name such as `reviewDate` or `REVIEW_DATE` has one of these words."""
    return not words.isdisjoint(map(name_key, re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)))


def are_names(cells: list[Any]) -> bool:
    """Whether none of the cells reads as a review."""
    return not any(
        word_count(text) > 6 and "?" not in text or text.endswith(("!", "。")) or re.search(r"\s\w+\.$", text)
        for text in (str(cell).strip() for cell in cells if cell is not None)
    )
