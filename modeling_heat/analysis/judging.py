"""Judging a table's rows chunk by chunk, with each finished chunk kept on disk so that a run can go on."""

import gzip
import json
import os
import shutil
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from accelerate.utils import broadcast_object_list, gather_object
from tqdm import tqdm

from ..questions import MAX_CHARACTERS
from ..results import Result
from ..tables.headers import Row, is_blank
from ..tables.reading import Table

CHUNK_ROWS = 1000
_CHUNK_CHARACTERS = 2_000_000
_KEPT = ("aspect", "label", "score", "terms", "evidence", "mentions")


class Processes(NamedTuple):
    rank: int = 0
    size: int = 1


def text_of(cell: Any) -> tuple[str, str | None]:
    """The text to judge, or else the reason why there is none."""
    if is_blank(cell):
        return "", "the text is empty"
    if not isinstance(cell, str | int | float):
        return "", "the cell is not text"
    if len(text := str(cell)) > MAX_CHARACTERS:
        return "", f"the text is over {MAX_CHARACTERS:,} characters"
    return text, None


def chunks(table: Table, text_column: int) -> Iterator[list[Row]]:
    """The same chunks on every pass and in every process, so that results never depend on either."""
    chunk, characters = [], 0
    for row in table.rows():
        chunk.append(row)
        characters += len(str(row[1][text_column]))
        if len(chunk) == CHUNK_ROWS or characters >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk


class Progress:
    """The hidden folder beside the output that holds a job's finished chunks."""

    def __init__(self, output: Path, job: str) -> None:
        self.folder = output.with_name(f".{output.name}.unfinished")
        self.chunks = self.folder / job
        self.finishing = self.chunks / "finishing"  # the outputs that exist from now on are this job's own

    def open(self) -> None:
        """Keep this job's chunks, and drop those of a job with another input, model or aspects."""
        for other in self.folder.iterdir():
            if other.is_dir() and other != self.chunks:
                shutil.rmtree(other)
        self.chunks.mkdir(exist_ok=True)

    def done(self) -> set[int]:
        return {int(path.name.partition(".")[0]) for path in self.chunks.glob("*.json.gz")}

    def write(self, index: int, content: bytes) -> None:
        partial = self.chunks / "partial"
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(self.chunks / f"{index}.json.gz")

    def read(self, index: int) -> list[list[Result]]:
        return json.loads(gzip.decompress((self.chunks / f"{index}.json.gz").read_bytes()))


def judge_table(
    table: Table,
    text_column: int,
    judge: Callable[[list[str]], list[list[Result]]],
    progress: Progress,
    processes: Processes,
) -> None:
    """Judge the chunks that are not done. Processes take one each in turn, and the first keeps them all."""
    main, shared = processes.rank == 0, processes.size > 1
    done = progress.done() if main else set()
    if shared:
        done = broadcast_object_list([done])[0]
    sizes = [len(chunk) for chunk in chunks(table, text_column)]
    waiting = ((index, chunk) for index, chunk in enumerate(chunks(table, text_column)) if index not in done)
    title = "Going on" if done else "Judging"
    with tqdm(desc=title, total=sum(sizes), initial=sum(sizes[i] for i in done), unit=" rows", disable=not main) as bar:
        while turn := list(islice(waiting, processes.size)):
            finished = []
            for index, chunk in turn[processes.rank : processes.rank + 1]:
                rows = judge([text_of(cells[text_column])[0] for _, cells in chunk])
                kept = [[{key: result[key] for key in _KEPT} for result in row if result["label"]] for row in rows]
                finished.append((index, gzip.compress(json.dumps(kept).encode(), 1)))
            for index, content in gather_object(finished) if shared else finished:
                if main:
                    progress.write(index, content)
                    bar.update(sizes[index])
