"""Judging a file chunk by chunk, with each finished chunk kept on disk so that a run can go on."""

import gzip
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from ..errors import HeatError
from .judging import Found, Judge
from .processes import Processes
from .source import Source

CHUNK_ROWS = 1000
_CHUNK_CHARACTERS = 2_000_000


def chunks(source: Source) -> Iterator[list[list[Any]]]:
    """The same rows together on every pass and in every process, so that results never depend on either."""
    chunk, characters = [], 0
    for _, cells in source.table.rows():
        chunk.append(cells)
        characters += sum(len(str(cells[column])) for column in source.text_columns)
        if len(chunk) == CHUNK_ROWS or characters >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


def _hidden_folder(output: Path) -> Path:
    return output.with_name(f".{output.name}.unfinished")


def was_finishing(output: Path) -> bool:
    """Whether a run was stopped while it put its files in place."""
    return any(_hidden_folder(output).glob("*/finishing"))


class Progress:
    """The hidden folder beside the output that holds a job's finished chunks."""

    def __init__(self, output: Path, job: str) -> None:
        self.output, self.folder = output, _hidden_folder(output)
        self.chunks = self.folder / job
        self.finishing = self.chunks / "finishing"  # the outputs that exist from now on are this job's own

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep other runs out, and drop the chunks of a job with another input, model or aspects."""
        from filelock import FileLock, Timeout

        self.folder.mkdir(exist_ok=True)
        try:
            lock = FileLock(self.folder / "lock").acquire(blocking=False)
        except Timeout as error:
            raise HeatError(f"Another run is writing {self.output}. Wait for it, or choose another name.") from error
        with lock:
            for other in self.folder.iterdir():
                if other.is_dir() and other != self.chunks:
                    shutil.rmtree(other)
            self.chunks.mkdir(exist_ok=True)
            yield
        shutil.rmtree(self.folder)

    def done(self) -> set[int]:
        return {int(path.name.partition(".")[0]) for path in self.chunks.glob("*.json.gz")}

    def write(self, index: int, content: bytes) -> None:
        partial = self.chunks / "partial"
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(self.chunks / f"{index}.json.gz")

    def read(self, index: int) -> list[list[Found]]:
        return json.loads(gzip.decompress((self.chunks / f"{index}.json.gz").read_bytes()))


def judge_source(source: Source, judge: Judge, progress: Progress, processes: Processes) -> None:
    """Judge the chunks that are not done. Processes take one each in turn, and the first keeps them all."""
    from tqdm import tqdm

    done = processes.from_first(progress.done)
    rows_done = sum(len(progress.read(index)) for index in done) if processes.is_first else 0
    waiting = ((index, chunk) for index, chunk in enumerate(chunks(source)) if index not in done)
    title = "Going on" if done else "Judging"
    with tqdm(desc=title, total=source.rows, initial=rows_done, unit=" rows", disable=not processes.is_first) as bar:
        while turn := list(islice(waiting, processes.size)):
            finished = []
            for index, chunk in turn[processes.rank : processes.rank + 1]:
                found = judge([[cells[column] for column in source.text_columns] for cells in chunk])
                finished.append((index, len(chunk), gzip.compress(json.dumps(found).encode(), 1)))
            for index, rows, content in processes.gathered(finished):
                if processes.is_first:
                    progress.write(index, content)
                    bar.update(rows)
