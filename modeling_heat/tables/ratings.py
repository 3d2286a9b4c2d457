"""Reading a column of ratings as people export them: 4, "4.0 out of 5", "4/5", "★★★★☆", FOUR."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

from ..errors import HeatError
from .cells import is_blank, preview

_NUMBER = r"\d{1,3}(?:[.,]\d+)?"
_RATING = re.compile(rf"\D*?(?P<value>-?{_NUMBER})(?:(?P<percent> ?%)|[^\d-]*(?:/|[^\W\d] ) ?(?P<top>{_NUMBER}))?\D*")
_WORDS = {word: value for value, word in enumerate(("one", "two", "three", "four", "five"), 1)}
_STRAY_SHARE = 0.05  # fewer values than this beyond a scale are codes for "none", such as 99 or -1


class _Rating(NamedTuple):
    value: float
    top: float | None = None  # where the cell states its scale


def _parse(text: str) -> _Rating | None:
    if len(text) > 80 or text.startswith("#"):  # a spreadsheet's error, such as #DIV/0!
        return None
    with suppress(ValueError):
        return _Rating(value) if math.isfinite(value := float(text)) else None
    if match := _RATING.fullmatch(text):
        top = "100" if match["percent"] else match["top"] or "0"
        return _Rating(float(match["value"].replace(",", ".")), float(top.replace(",", ".")) or None)
    if stars := len(re.findall("[★⭐*]", text)):
        return _Rating(stars + 0.5 * ("½" in text))
    word = re.sub(r"[ _]stars?$", "", text.lower())
    return _Rating(_WORDS[word]) if word in _WORDS else None


class RatingReader:
    """Gives all ratings on one scale: the commonest that the cells state, or else the smallest that holds them."""

    def __init__(self, cells: Iterable[Any], where: str) -> None:
        texts: Counter[str] = Counter()
        for cell in cells:
            if isinstance(cell, date):
                raise HeatError(
                    f"{where} holds the date {preview(cell)}. A spreadsheet makes one of a rating such as 4/5: "
                    "export the file again, or choose another column."
                )
            if not is_blank(cell):
                texts[str(cell).strip()] += 1
            if len(texts) > 100_000:
                break  # no rating has so many values
        self._settle_scale(texts)
        unread = {text: count for text, count in texts.items() if self(text) is None}
        if 2 * sum(unread.values()) >= texts.total():
            found = f"holds {preview(next(iter(unread)))}" if unread else "is empty"
            raise HeatError(f"{where} {found}. Expected ratings such as 4, 4/5 or '4.0 out of 5'.")
        example = next(text for text in texts if text not in unread)
        self.described = f"Ratings: {preview(example)} is {self(example):g} of {self.top:g} (--rating_column)."
        self.warnings = []
        if unread:
            self.warnings.append(
                f"Reviews with no readable rating, such as {preview(next(iter(unread)))}, "
                f"are left out of the stars: {sum(unread.values()):,}."
            )

    def _settle_scale(self, texts: Counter[str]) -> None:
        stated: Counter[float] = Counter()
        bare: Counter[float] = Counter()
        for text, count in texts.items():
            if (rating := _parse(text)) and rating.top:
                stated[rating.top] += count
            elif rating:
                bare[rating.value] += count
        stray = _STRAY_SHARE * texts.total()
        if stated.total() >= bare.total() and stated:
            self.top = stated.most_common(1)[0][0]
        elif sum(count for value, count in bare.items() if 10 < value <= 100) > stray and len(bare) > 7:
            self.top = 100.0
        else:
            self.top = 10.0 if sum(count for value, count in bare.items() if 5 < value <= 10) > stray else 5.0
        self.bottom = -self.top if sum(count for value, count in bare.items() if value < 0) > stray else 0.0

    def __call__(self, cell: Any) -> float | None:
        if is_blank(cell) or (rating := _parse(str(cell).strip())) is None:
            return None
        value = rating.value * self.top / (rating.top or self.top)
        return value if self.bottom <= value <= self.top else None
