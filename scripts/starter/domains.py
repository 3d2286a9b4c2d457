"""The starter's labelled texts, grouped by source and by kind of product."""

from collections.abc import Callable
from typing import NamedTuple

from modeling_heat.data.marked import MarkedText, Range, Remark

OVERALL = "overall"  # the aspect of praise or blame for nothing in particular
LABELS = {"+": "positive", "-": "negative", "?": "negative", "0": "neutral"}  # by the sign that the data files use
KINDS = {"+": "praise", "-": "problem", "?": "request"}


class Domain(NamedTuple):
    """The texts of one source on one kind of product."""

    source: str
    name: str
    aspects: dict[str, list[str]]  # each aspect's names, by its key
    texts: list[MarkedText]

    def terms(self) -> dict[str, list[str]]:
        return self._words(lambda remark: remark.terms)

    def phrases(self) -> dict[str, list[str]]:
        return self._words(lambda remark: remark.phrases)

    def _words(self, ranges: Callable[[Remark], tuple[Range, ...]]) -> dict[str, list[str]]:
        words: dict[str, set[str]] = {aspect: set() for aspect in self.aspects}
        for text in self.texts:
            for remark in text.remarks:
                if len(remark.aspects) == 1 and remark.aspects[0] in words:
                    marked = (text.text[start:end].lower() for start, end in ranges(remark))
                    words[remark.aspects[0]].update(word for word in marked if is_name(word))
        return {aspect: sorted(found) for aspect, found in words.items()}


def is_name(words: str) -> bool:
    """Whether a person could type these words as an aspect or a hint."""
    return 2 < len(words) < 26 and len(words.split()) <= 3 and words.replace(" ", "").replace("-", "").isalpha()
