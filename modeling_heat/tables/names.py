"""Telling a column's name from a value, and what a name says about its column."""

import re
from typing import Any

from ..language import column_names
from ..language.words import word_count, words_in
from .cells import name_key

HEAD_ROWS = 200  # the rows from which a file's layout is guessed
_SENTENCE_ENDS = ("!", "。", "！", "।")
_WITHIN_A_NAME = re.compile(r"\d|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")  # where its words meet


def name_keys(names: str) -> set[str]:
    return set(map(name_key, names.split()))


TEXT_NAMES, _COMMON_NAMES = name_keys(column_names.TEXT), name_keys(column_names.OTHER_COMMON)


def names_text(cell: Any) -> bool:
    """Whether it is a usual name for the column of reviews."""
    return isinstance(cell, str) and name_key(cell) in TEXT_NAMES


def is_common_name(cell: Any) -> bool:
    """Whether it is a usual name for one of the other columns."""
    return name_key(str(cell)) in _COMMON_NAMES


def has_word(name: str, words: set[str]) -> bool:
    """Whether a name such as `reviewDate` or `REVIEW_DATE` has one of these words."""
    return not words.isdisjoint(map(name_key, words_in(_WITHIN_A_NAME.sub(" ", name), longest=4)))


def are_names(cells: list[Any]) -> bool:
    """Whether none of the cells reads as a review."""
    return not any(
        word_count(text) > 6 and "?" not in text or text.endswith(_SENTENCE_ENDS) or re.search(r"\s\w+\.$", text)
        for text in (str(cell).strip() for cell in cells if cell is not None)
    )
