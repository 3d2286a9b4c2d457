"""The reviews that the page holds: all of them up to a limit, and past it a uniform sample."""

import heapq
import json
from itertools import chain
from random import Random
from typing import Any, NamedTuple

from .counts import BLANK_GROUP, verdicts
from .remarks import COMPLAINT, Remark, place
from .review import JudgedText, Review

MAX_REVIEWS = 20_000
SAMPLED_REVIEWS = 18_000  # of a larger file, whose page must find room for more groups and longer numbers
MAX_CHARACTERS = 40_000_000


class Kept(NamedTuple):
    lot: float  # a random draw: the lowest leaves first
    number: int
    characters: int
    rating: float | None
    verdicts: tuple[tuple[str, str], ...] | None  # None: not judged
    entry: bytes  # JSON, as templates/data.js reads it


class Sample:
    def __init__(self) -> None:
        self.kept: list[Kept] = []  # a heap
        self.whole = True
        self.names: dict[
            str | None, int
        ] = {}  # of columns, aspects, labels and kinds of mark, numbered for the entries
        self._characters = 0
        self._lowest_lot = 0.0  # that can still enter
        self._random = Random(0)

    def add(self, review: Review, said: list[list[Remark]]) -> None:
        """`said` holds the remarks of each of the review's texts."""
        lot = self._random.random()
        if lot < self._lowest_lot:
            return
        characters = sum(len(judged.text) for judged in review.texts)
        judgement = None if review.note else tuple(verdicts(review))
        entry = self._entry(review, said)
        heapq.heappush(self.kept, Kept(lot, review.number, characters, review.rating, judgement, entry))
        self._characters += characters
        while len(self.kept) > (MAX_REVIEWS if self.whole else SAMPLED_REVIEWS) or self._characters > MAX_CHARACTERS:
            dropped = heapq.heappop(self.kept)
            self._characters -= dropped.characters
            self._lowest_lot, self.whole = dropped.lot, False

    def _code(self, name: str | None) -> int:
        return self.names.setdefault(name, len(self.names))

    def _entry(self, review: Review, said: list[list[Remark]]) -> bytes:
        texts = [self._text(judged, its_remarks) for judged, its_remarks in zip(review.texts, said, strict=True)]
        criticised = {self._code(remark.aspect) for remark in chain(*said) if remark.label == COMPLAINT}
        day = review.day.isoformat() if review.day else None
        facts = [review.number, review.id, review.group or BLANK_GROUP, day, review.rating, review.note]
        entry = [*facts, sorted(criticised), texts]
        return json.dumps(entry, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")

    def _text(self, judged: JudgedText, said: list[Remark]) -> list[Any]:
        """Verdicts and marks are flat lists of numbers, which a browser parses several times faster than records."""
        verdicts: list[int] = []
        for result in judged.results:
            certainty = (result["score"] or 0) * (result.get("mention_score") or 1)
            verdicts += [self._code(result["aspect"]), self._code(result["label"]), round(100 * certainty)]
        marks: list[int] = []
        for kind, aspect, label, start, end in _marks(judged, said):
            marks += [self._code(kind), self._code(aspect), self._code(label), start, end]
        return [self._code(judged.column), judged.text, verdicts, marks]


def _marks(judged: JudgedText, said: list[Remark]) -> list[tuple[Any, ...]]:
    """Highlights, each as its kind, aspect, label, start and end."""
    marks: list[tuple[Any, ...]] = []
    for remark in said:
        marks.append(("evidence", remark.aspect, remark.label, *remark.opinion))
        if remark.term:
            marks.append(("term", remark.aspect, remark.label, *remark.term))
    for result in judged.results:
        aspect, label = result["aspect"], result["label"]
        marked = {(kind, start, end) for kind, its_aspect, _, start, end in marks if its_aspect == aspect}
        for kind, spans in (("term", result["terms"]), ("evidence", result["evidence"])):
            marks += [(kind, aspect, label, *place(span)) for span in spans if (kind, *place(span)) not in marked]
        if not any(mark[:3] == ("evidence", aspect, label) for mark in marks):  # an excerpt needs a place to show
            agreeing = [mention for mention in result["mentions"] if mention["label"] == label] or result["mentions"]
            marks += [("sentence", aspect, label, mention["start"], mention["end"]) for mention in agreeing[:1]]
    return marks
