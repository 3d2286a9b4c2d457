"""Reading a column of ratings as people export them: 4, "4.0 out of 5", "★★★★☆", FOUR, 40, "Very satisfied", "yes"."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from typing import Any, NamedTuple

from ..errors import HeatError
from .cells import is_blank, preview
from .word_scales import Favour, WordScale, find_scale

_NUMBER = r"\d{1,3}(?:[.,]\d+)?"
# A slash; or a word, which may end in a vowel sign of Hindi, or have no space after it in other scripts.
_OUT_OF = r"[^\d-]*(?:(?P<slash>/)|[^\W\d] |[\u0900-\u097f]|[^\W\d\0-\x7f]) ?"
_RATING = re.compile(rf"\D*?(?P<value>-?{_NUMBER})(?:(?P<percent> ?%)|{_OUT_OF}(?P<top>{_NUMBER}))?\D*")
_DECIMAL_POINTS = str.maketrans("．٫", "..")
_WORDS = {word: value for value, word in enumerate(("one", "two", "three", "four", "five"), 1)}
_STRAY_SHARE = 0.05  # fewer values than this beyond a scale are codes for "none", such as 99 or -1
_EXPECTED = "Expected ratings such as 4, 4/5, '4.0 out of 5', or a few answers such as 'Very satisfied'."


class _Rating(NamedTuple):
    value: float
    top: float | None = None  # where the cell states its scale


def _parse(text: str) -> _Rating | None:
    if len(text) > 80 or text.startswith("#"):  # a spreadsheet's error, such as #DIV/0!
        return None
    with suppress(ValueError):
        return _Rating(value) if math.isfinite(value := float(text)) else None
    if match := _RATING.fullmatch(text.translate(_DECIMAL_POINTS)):
        top = "100" if match["percent"] else match["top"] or "0"
        value, out_of = (float(number.replace(",", ".")) for number in (match["value"], top))
        if match["top"] and not match["slash"] and value in (5, 10, 100) and value > out_of:
            value, out_of = out_of, value  # Turkish, Japanese and Hindi name the scale first: "5 üzerinden 4"
        return _Rating(value, out_of or None)
    if stars := len(re.findall("[★⭐*]", text)):
        return _Rating(stars + 0.5 * ("½" in text))
    word = re.sub(r"[ _]stars?$", "", text.lower())
    return _Rating(_WORDS[word]) if word in _WORDS else None


class RatingReader:
    """Call it with a cell of the column. It gives all ratings on one scale.

    For numbers, that is the commonest scale that the cells state, or else the smallest that holds them.

    Args:
        where: The file and the column, for messages.
        order: The answers of a scale in words, from worst to best.
        favour: Without `order`, what judges such answers.
    """

    def __init__(
        self, cells: Iterable[Any], where: str, order: Sequence[str] | None = None, favour: Favour | None = None
    ) -> None:
        texts = _counted_texts(cells, where)
        self._words = WordScale(order) if order else None
        if not order and 2 * sum(count for text, count in texts.items() if _parse(text)) <= texts.total():
            self._words = find_scale([text for text in texts if not _parse(text)], where, favour)
        self._settle_scale(texts)
        unread = {text: count for text, count in texts.items() if self(text) is None}
        if 2 * sum(unread.values()) >= texts.total():
            raise self._refusal(list(unread), where)

        self.unit = "stars" if (self.bottom, self.top) == (0, 5) and not self._words else "points"
        self.warnings = []
        if self._words:
            self.described = f"Ratings, from worst to best: {self._words} (--rating_order)."
        elif self.top == 1 and set(map(self, texts)) - {None} == {0, 1}:
            self.described = "Ratings: only 0 and 1, read as no and yes (--rating_column)."
        else:
            example = next(text for text in texts if text not in unread)
            self.described = f"Ratings: {preview(example)} is {self(example):g} of {self.top:g} (--rating_column)."
        if self._words and self._words.is_guess:
            self.warnings.append(f"The ratings are words, and were read in this order: {self._words}.")
        if unread:
            self.warnings.append(
                f"Reviews with no readable rating, such as {preview(next(iter(unread)))}, "
                f"are left out of the {self.unit}: {sum(unread.values()):,}."
            )

    def __call__(self, cell: Any) -> float | None:
        if is_blank(cell):
            return None
        if self._words:
            return self._words.value(str(cell))
        if (rating := _parse(str(cell).strip())) is None:
            return None
        value = rating.value * self.top / (rating.top or self._bare_top)
        return value if self.bottom <= value <= self.top else None

    def check_file(self, name: str, cells: Sequence[Any]) -> None:
        """Warn if the ratings of one of several files would be read on another scale if it were alone."""
        with suppress(HeatError):  # it has no scale of its own
            own = RatingReader(cells, name)
            pairs = ((own(text), self(text)) for text in _counted_texts(cells, name))
            if not self._words and any(
                alone and not math.isclose(alone / own.top, (together or 0) / self.top) for alone, together in pairs
            ):
                self.warnings.append(
                    f"The ratings of {name} seem to go up to {own._bare_top:g}, but those of all files were read as "
                    f"going up to {self._bare_top:g}. If the scales differ, write them out, as in 4/5 and 8/10."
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

        def within(low: float, high: float) -> int:
            return sum(count for value, count in bare.items() if low < value <= high)

        tens = sum(bare[value] for value in range(0, 51, 5))  # 10 to 50, with 35 for three and a half stars
        in_tens = within(10, 50) > stray and bare.total() - tens <= stray
        if stated.total() >= bare.total() and stated:
            self.top = stated.most_common(1)[0][0]
        elif in_tens:
            self.top = 5.0
        elif within(10, 100) > (stray if len(bare) > 7 else bare.total() / 2):
            self.top = 100.0
        elif within(5, 10) > stray:
            self.top = 10.0
        else:  # no and yes, or down and up, are not stars
            is_narrow = bare.total() - within(-1.5, 1) <= stray and not within(1, 5) and within(-1.5, 0.99)
            self.top = 1.0 if is_narrow else 5.0
        self._bare_top = 10 * self.top if in_tens and self.top == 5 else self.top
        self.bottom = -self.top if sum(count for value, count in bare.items() if value < 0) > stray else 0.0

    def _refusal(self, unread: list[str], where: str) -> HeatError:
        if not unread:
            return HeatError(f"{where} is empty. {_EXPECTED}")
        if self._words:
            return HeatError(f"{where} holds {preview(unread[0])}, which is not on the scale {self._words}.")
        if numbers := [rating.value for rating in map(_parse, unread) if rating]:
            return HeatError(
                f"{where} holds numbers from {min(numbers):g} to {max(numbers):g}, and their scale is not clear. "
                "Expected a scale up to 5, 10 or 100, or stars in tens from 10 to 50."
            )
        return HeatError(f"{where} holds {preview(unread[0])}. {_EXPECTED}")


def _counted_texts(cells: Iterable[Any], where: str) -> Counter[str]:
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
    return texts
