"""The reviews that the page holds: all of them up to a limit, and past it a uniform sample."""

import json
from typing import Any, NamedTuple

from .costs import Rated
from .counts import BLANK_GROUP
from .marks import Highlight
from .review import JudgedText, Review
from .sampling import Reservoir

MAX_REVIEWS = 20_000
MAX_CHARACTERS = 40_000_000  # in their texts and their other cells


class Kept(NamedTuple):
    rated: Rated | None
    entry: bytes  # JSON, as the report's data.js reads it


class Sample:
    def __init__(self) -> None:
        self.kept = Reservoir[Kept](MAX_REVIEWS, MAX_CHARACTERS)
        self.names: dict[str | None, int] = {}  # entries give names by number: of columns, aspects, labels and marks

    def add(self, review: Review, marks: list[list[Highlight]], rated: Rated | None) -> None:
        """`marks` holds the highlights of each of the review's texts."""
        day = review.day.isoformat() if review.day else None
        cells = [[self._code(column), cell] for column, cell in review.other_cells.items() if cell]
        texts = [self._text(judged, own) for judged, own in zip(review.texts, marks, strict=True)]
        entry = [review.number, review.id, review.group or BLANK_GROUP, day, review.rating, review.note, cells, texts]
        encoded = json.dumps(entry, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
        characters = sum(len(judged.text) for judged in review.texts) + sum(map(len, review.other_cells.values()))
        self.kept.add(Kept(rated, encoded), characters)

    def _code(self, name: str | None) -> int:
        return self.names.setdefault(name, len(self.names))

    def _text(self, judged: JudgedText, marks: list[Highlight]) -> list[Any]:
        """Verdicts, marks and statements are flat lists of numbers, which a browser parses faster than records."""
        verdicts: list[int] = []
        for result in judged.results:
            certainty = (result["score"] or 0) * (result.get("mention_score") or 1)
            verdicts += [self._code(result["aspect"]), self._code(result["label"]), round(100 * certainty)]
        flat: list[int] = []
        for kind, aspect, label, start, end in marks:
            flat += [self._code(kind), self._code(aspect), self._code(label), start, end]
        statements: list[int] = []
        for statement, theme in zip(judged.statements, judged.themes, strict=False):
            if theme is not None:
                statements += [theme, statement["start"], statement["end"]]
        return [self._code(judged.column), judged.text, verdicts, flat, statements]
