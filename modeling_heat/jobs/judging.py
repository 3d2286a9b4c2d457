"""Cells to verdicts, and verdicts to rows of results: the same for a file and for a data frame."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ..analysis.review import JudgedText, Review
from ..inference.names import Aspect
from ..inference.questions import MAX_CHARACTERS
from ..inference.results import Opinion, Result
from ..tables.cells import is_blank, unused_name
from ..tables.repair import Repaired

if TYPE_CHECKING:
    from ..hub.loading import Predictor

EMPTY = "the text is empty"
TEXT_COLUMN = "text_column"  # the column that says where a verdict came from, when several are judged

Kinds = dict[str, type]  # of columns, by name
_RESULT_KINDS: Kinds = {"aspect": str, "label": str, "score": float, "terms": str, "evidence": str, "note": str}
_OPINION_KINDS: Kinds = {"aspect": str, "term": str, "opinion": str, "label": str, "score": float}
_OPINION_KINDS |= dict.fromkeys(("term_start", "term_end", "opinion_start", "opinion_end"), int)


class Readable(NamedTuple):
    text: str
    note: str | None = None  # why there is no text to judge


Found = tuple[list[Result], list[Opinion]]  # in one cell: the mentioned aspects, and all opinions


def text_of(cell: Any) -> Readable:
    if is_blank(cell):
        return Readable("", EMPTY)
    if not isinstance(cell, str | int | float):
        return Readable("", "the cell is not text")
    if len(text := str(cell)) > MAX_CHARACTERS:
        return Readable("", f"the text is over {MAX_CHARACTERS:,} characters")
    return Readable(text)


class Judge:
    """A model, and what is asked of it."""

    def __init__(self, predictor: "Predictor", aspects: list[Aspect], mention_threshold: float | None) -> None:
        self.predictor, self.aspects, self.mention_threshold = predictor, aspects, mention_threshold
        self._asked = [{"name": name, "hints": hints} if hints else name for name, hints in aspects]
        self([[""]])  # refuses an unknown aspect before anything is written

    def __call__(self, rows: Sequence[Sequence[Any]]) -> list[list[Found]]:
        """What is found in each text cell of each row."""
        texts = [Repaired(text_of(cell).text) for cells in rows for cell in cells]
        readings = self.predictor.read(
            [text.text for text in texts], self._asked, mention_threshold=self.mention_threshold
        )
        found = (
            (text.restored([result for result in results if result["label"]]), text.restored(opinions))
            for text, (results, opinions) in zip(texts, readings, strict=True)
        )
        return [[next(found) for _ in cells] for cells in rows]


class JudgedRow(NamedTuple):
    review: Review
    unread: dict[str, str]  # why each text column that was not judged was not


def judged_row(number: int, columns: Sequence[str], cells: Sequence[Any], found: Sequence[Found]) -> JudgedRow:
    """`columns` and `cells` are those of the texts."""
    texts, unread = [], {}
    for column, cell, (results, opinions) in zip(columns, cells, found, strict=True):
        text, note = text_of(cell)
        if note:
            unread[column] = note
        else:
            texts.append(JudgedText(column, text, results, opinions))
    note = None if texts else next((note for note in unread.values() if note != EMPTY), EMPTY)
    return JudgedRow(Review(number, texts, note), unread)


class RowMaker:
    """Our columns of the results and of the opinions, which follow the input's own."""

    def __init__(self, text_columns: Sequence[str]) -> None:
        self._several = len(text_columns) > 1
        start: Kinds = {"row": int, TEXT_COLUMN: str} if self._several else {"row": int}
        self.result_kinds, self.opinion_kinds = start | _RESULT_KINDS, start | _OPINION_KINDS

    def _start(self, review: Review, column: str | None) -> list[Any]:
        return [review.number, column] if self._several else [review.number]

    def results(self, row: JudgedRow) -> list[list[Any]]:
        """A row for each verdict, and for each text that could not be judged. Every review has at least one."""
        review, no_verdict = row.review, [None] * 5
        rows = [
            [
                *self._start(review, text.column),
                *(result["aspect"], result["label"], round(result["score"] or 0, 4)),
                "; ".join(span["text"] for span in result["terms"]),
                "; ".join(span["text"] for span in result["evidence"]),
                None,
            ]
            for text in review.texts
            for result in text.results
        ]
        rows += [[*self._start(review, name), *no_verdict, note] for name, note in row.unread.items() if note != EMPTY]
        return rows or [[*self._start(review, None), *no_verdict, review.note]]

    def opinions(self, row: JudgedRow) -> Iterator[list[Any]]:
        for text in row.review.texts:
            aspects: dict[tuple[int, ...], list[str]] = {}
            for result in text.results:
                for opinion in result["opinions"]:
                    aspects.setdefault(_place(opinion), []).append(result["aspect"])
            for opinion in text.opinions:
                term, words = opinion["term"], opinion["opinion"]
                yield [
                    *self._start(row.review, text.column),
                    "; ".join(aspects.get(_place(opinion), [])) or None,
                    *(term["text"] if term else None, words["text"], opinion["label"], round(opinion["score"], 4)),
                    *((term["start"], term["end"]) if term else (None, None)),
                    *(words["start"], words["end"]),
                ]


def _place(opinion: Opinion) -> tuple[int, ...]:
    return tuple(
        bound for span in (opinion["term"], opinion["opinion"]) if span for bound in (span["start"], span["end"])
    )


def input_names(columns: Sequence[Any], ours: Kinds) -> list[Any]:
    """The input's columns beside ours. One that has a name of ours, or an earlier one's, gets the prefix `input_`."""
    names: list[Any] = []
    for name in columns:
        clash = name in ours or name in names
        names.append(unused_name(f"input_{name}", [*columns, *names]) if clash else name)
    return names
