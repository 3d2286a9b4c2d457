"""A source's rows in chunks: judging those that are not kept yet, and reading them all back."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import Any, NamedTuple

from ..analysis.theme_index import ThemeIndex
from ..tables.readable import text_of
from ..tables.table import Table
from .judging import CHUNK_ROWS, Judge
from .processes import Processes
from .progress import Progress
from .readings import ChunkReadings, ReadingsFolder, digest_of, encoded
from .rows import JudgedRow, judged_row
from .theming import place

_CHUNK_CHARACTERS = 200_000
_AT_ONCE = 2  # chunks, so that the threads have work while the last slice of one is finished and saved


class PlannedChunk(NamedTuple):
    name: str  # a digest of all that the model is given
    rows: int


class Chunks:
    """The same rows are together on every run, in every process, and when more files are added after theirs.

    Args:
        file_rows: How many of the table's rows come from each file. No chunk holds rows of two.
    """

    def __init__(
        self, table: Table, text_columns: Sequence[int], file_rows: Sequence[int], judge: Judge, folder: ReadingsFolder
    ) -> None:
        self.table, self.text_columns, self.file_rows = table, text_columns, file_rows
        self.judge, self.folder = judge, folder
        self.plan = [PlannedChunk(digest_of((judge.headings, texts)), len(texts)) for texts in self._texts()]

    def _texts(self) -> Iterator[list[list[str]]]:
        rows = self.table.rows()
        for count in self.file_rows:
            chunk, characters = [], 0
            for number, (_, cells) in enumerate(islice(rows, count), 1):
                chunk.append([text_of(cells[column]).text for column in self.text_columns])
                characters += sum(map(len, chunk[-1]))
                if len(chunk) == CHUNK_ROWS or characters >= _CHUNK_CHARACTERS or number == count:
                    yield chunk
                    chunk, characters = [], 0

    def judge_missing(self, processes: Processes, progress: Progress, meanwhile: Callable[[], object]) -> int:
        """Judge the chunks that the folder lacks, and return their number of rows.

        Processes take one chunk each in turn, and the first keeps them all. `meanwhile` is called once they have begun.
        """
        kept = processes.from_first(lambda: {chunk.name for chunk in self.plan if self.folder.has(chunk.name)})
        done = before = sum(chunk.rows for chunk in self.plan if chunk.name in kept)
        waiting = (pair for pair in zip(self.plan, self._texts(), strict=True) if pair[0].name not in kept)
        turns = iter(lambda: list(islice(waiting, processes.size)), [])

        def judged(turn: list[tuple[PlannedChunk, list[list[str]]]]) -> list[tuple[PlannedChunk, bytes]]:
            return [(chunk, encoded(self.judge(texts))) for chunk, texts in turn[processes.rank :][:1]]

        with (
            progress.bar("Going on" if kept else "Judging", sum(self.file_rows)) as show,
            ThreadPoolExecutor(_AT_ONCE) as pool,
            progress.stopping_threads(),
        ):
            show(done)
            running: deque[Future[Any]] = deque(pool.submit(judged, turn) for turn in islice(turns, _AT_ONCE))
            meanwhile()
            while running:
                finished = processes.gathered(running.popleft().result())
                running.extend(pool.submit(judged, turn) for turn in islice(turns, 1))
                for chunk, content in finished if processes.is_first else ():
                    self.folder.write(chunk.name, content)
                    show(done := done + chunk.rows)
        return done - before

    def readings(self) -> Iterator[ChunkReadings]:
        return (self.folder.read(chunk.name, self.judge.vector_width) for chunk in self.plan)

    def rows(self, index: ThemeIndex | None = None) -> Iterator[tuple[list[Any], JudgedRow]]:
        """Each row's cells, with what was read in them. With an `index`, each statement has its theme."""
        names, rows = [self.table.columns[column] for column in self.text_columns], enumerate(self.table.rows(), 1)
        for chunk in self.readings():
            themes = place(chunk, index) if index else iter(())
            for readings, (number, (_, cells)) in zip(chunk, rows, strict=False):
                texts = [cells[column] for column in self.text_columns]
                yield cells, judged_row(number, names, texts, readings, themes)
