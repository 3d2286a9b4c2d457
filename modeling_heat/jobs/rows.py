"""Verdicts and opinions as the rows of a table: the same for a file and for a data frame."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from ..analysis.review import JudgedText, Review
from ..inference.results import FullReading, Opinion
from ..tables.cells import unused_name
from ..tables.readable import EMPTY, text_of

TEXT_COLUMN = "text_column"  # the column that says where a verdict came from, when several are judged

Kinds = dict[str, type]  # of columns, by name
_RESULT_KINDS: Kinds = {"aspect": str, "label": str, "score": float, "terms": str, "evidence": str, "note": str}
_OPINION_KINDS: Kinds = {"aspect": str, "term": str, "opinion": str, "label": str, "score": float}
_OPINION_KINDS |= dict.fromkeys(("term_start", "term_end", "opinion_start", "opinion_end"), int)


class JudgedRow(NamedTuple):
    review: Review
    unread: dict[str, str]  # the text columns that were not judged, each with the reason


def judged_row(
    number: int,
    columns: Sequence[str],
    cells: Sequence[Any],
    readings: Sequence[FullReading],
    themes: Iterable[int | None] = (),
) -> JudgedRow:
    """`columns` and `cells` are those of the texts. Each of their statements takes the next of the `themes`."""
    themes = iter(themes)
    texts, unread = [], {}
    for column, cell, reading in zip(columns, cells, readings, strict=True):
        text, note = text_of(cell)
        if note:
            unread[column] = note
        else:
            placed = list(islice(themes, len(reading.statements)))
            texts.append(JudgedText(column, text, reading.results, reading.opinions, reading.statements, placed))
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
