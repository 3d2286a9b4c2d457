"""Cells to verdicts and statements: the same for a file and for a data frame."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..inference.names import Aspect
from ..inference.predictor import BasePredictor
from ..inference.results import FullReading
from ..tables.readable import text_of
from ..tables.repair import Repaired

CHUNK_ROWS = 1000  # that are judged at a time

RowReadings = list[FullReading]  # one for each text column; its results are those of the mentioned aspects


class Judge:
    """What is asked of each text, and the models that answer.

    Args:
        predictor: Gives the verdicts and opinions. None for none.
        reader: Gives the statements. None for none. If it is the predictor, one pass gives both.
        headings: For each text column, the header to read in front of its cells, or "".
    """

    def __init__(
        self,
        predictor: BasePredictor | None,
        reader: BasePredictor | None,
        headings: Sequence[str],
        aspects: list[Aspect],
        mention_threshold: float | None = None,
    ) -> None:
        self.predictor, self.reader, self.headings = predictor, reader, headings
        self.aspects, self.mention_threshold = aspects, mention_threshold
        self.vector_width = reader.settings.statement_size if reader else 0
        self._asked = [{"name": name, "hints": hints} if hints else name for name, hints in aspects]
        self([[""] * len(headings)])  # refuses an unknown aspect before anything is written

    def __call__(self, rows: Sequence[Sequence[Any]]) -> list[RowReadings]:
        """Each row holds the cells of the text columns. Spans index the cells, even where the model read a repair."""
        texts = [Repaired(text_of(cell).text) for cells in rows for cell in cells]
        headings = list(self.headings) * len(rows)
        inputs = [{"text": text.text, "heading": heading} for text, heading in zip(texts, headings, strict=True)]
        readings = map(_restored, texts, self._read(inputs))
        return [[next(readings) for _ in cells] for cells in rows]

    def _read(self, inputs: list[dict[str, str]]) -> list[FullReading]:
        if self.reader is None:
            readings = [FullReading([], [], [], np.empty((0, 0)))] * len(inputs)
        elif self.reader is self.predictor:
            return self.reader.read_fully(inputs, self._asked, mention_threshold=self.mention_threshold)
        else:
            readings = self.reader.read_fully(inputs, [])
        if self.predictor is None:
            return readings
        # A model that reads no statements was not trained on headings either.
        given = inputs if self.predictor.settings.statement_size else [one["text"] for one in inputs]
        verdicts = self.predictor.read(given, self._asked, mention_threshold=self.mention_threshold)
        return [one._replace(**own._asdict()) for one, own in zip(readings, verdicts, strict=True)]


def _restored(text: Repaired, reading: FullReading) -> FullReading:
    """Only the mentioned aspects, and all spans as positions in the user's cell."""
    mentioned = [result for result in reading.results if result["label"]]
    results, opinions, statements = text.restored([mentioned, reading.opinions, reading.statements])
    return FullReading(results, opinions, statements, reading.vectors)
