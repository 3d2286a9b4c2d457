"""One label from a user's file: its usual spelling, and where in the text its term is."""

import re
import unicodedata
from typing import Any, NamedTuple

from ..errors import HeatError
from ..tables.cells import counted
from .examples import CharacterRange

_SPELLINGS = {"pos": "positive", "neg": "negative", "neu": "neutral", "neut": "neutral"}


class Annotation(NamedTuple):
    """One label that a table gives to a text. Without an aspect, it only says that the text exists."""

    where: str
    text: str
    aspect: str | None = None
    label: str | None = None  # None: not mentioned
    term: str | None = None
    ordinal: int | None = None  # which occurrence of the term, as SetFit counts


def normal_label(cell: Any) -> str:
    """`Positive`, `POS` and ` positive ` are all `positive`; 4.0 is `4`."""
    words = unicodedata.normalize("NFKC", str(cell)).replace("−", "-").lower().split()
    label = re.sub(r"^(-?\d+)\.0+$", r"\1", " ".join(words))
    return _SPELLINGS.get(label, label)


def term_spans(annotation: Annotation) -> list[CharacterRange] | None:
    """Where the annotation's term is: nowhere for NULL, and None if it has no term."""
    term, text = annotation.term, annotation.text
    if term is None:
        return None
    if term == "NULL":
        return []
    exact, word = re.escape(term), rf"(?<!\w){re.escape(term)}(?!\w)"
    if annotation.ordinal is not None and (starts := [match.start() for match in re.finditer(f"(?={exact})", text)]):
        if annotation.ordinal >= len(starts):
            raise HeatError(
                f"{annotation.where}: the ordinal is {annotation.ordinal}, but {term!r} occurs "
                f"{counted(len(starts), 'time')}. "
                "Count from 0, in exactly this letter case, and within longer words too."
            )
        return [CharacterRange(start=starts[annotation.ordinal], end=starts[annotation.ordinal] + len(term))]
    for pattern in (word, f"(?i){word}", f"(?i){exact}"):
        if matches := list(re.finditer(pattern, text)):
            match = matches[min(annotation.ordinal or 0, len(matches) - 1)]
            return [CharacterRange(start=match.start(), end=match.end())]
    raise HeatError(f"{annotation.where}: the row's term {term!r} is not in its text. Correct it, or leave it empty.")
