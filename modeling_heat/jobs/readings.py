"""The folder that keeps what the model read, a file for each chunk of rows.

    readings.lock
    readings-<digest of the models and the question>/<digest of the chunk's texts>.json.gz
    readings-<digest of the models and the question>/written-<digest of an output's size and time>

A run judges only the chunks that have no file. That is how it goes on after a kill, and how it passes over the inputs
that an earlier run has read.
"""

import base64
import gzip
import hashlib
import json
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import HeatError
from ..inference.results import FullReading
from ..storage.files import errors_naming, write_files

_FORMAT = 3  # part of the question's digest, so chunks of another format are judged again
_QUESTIONS = "readings-" + "[0-9a-f]" * 32
_VECTOR_TYPE = "<f2"  # half precision, as `find_themes` groups them

ChunkReadings = list[list[FullReading]]  # by row, and then by text column


def digest_of(value: Any) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]


def encoded(readings: ChunkReadings) -> bytes:
    def plain(reading: FullReading) -> list[Any]:
        return [*reading[:-1], base64.b64encode(reading.vectors.astype(_VECTOR_TYPE).tobytes()).decode()]

    return gzip.compress(json.dumps([list(map(plain, row)) for row in readings], separators=(",", ":")).encode(), 1)


class ReadingsFolder:
    """Messages call it `shown`, if its own name is not one that the user chose."""

    def __init__(self, folder: Path, shown: Path | None = None) -> None:
        self.folder, self.shown = folder, shown or folder

    @classmethod
    def beside(cls, output: Path) -> "ReadingsFolder":
        real = Path(os.path.realpath(output))
        return cls(real.with_name(f".{real.name}.unfinished"), output)

    @contextmanager
    def claimed(self, question: Any, keep: bool) -> Iterator[None]:
        """Keep other runs out. If this one succeeds, drop the answers to other questions, or unless `keep`, all."""
        from filelock import FileLock, Timeout

        self._chunks = self.folder / f"readings-{digest_of((_FORMAT, question))}"
        with errors_naming(self.shown):
            self.folder.mkdir(parents=True, exist_ok=True)
            try:
                lock = FileLock(self.folder / "readings.lock").acquire(blocking=False)
            except Timeout as error:
                raise HeatError(f"Another run is writing {self.shown}. Wait for it, or choose another name.") from error
        with lock:
            yield
            for marker in self._chunks.glob("written-*"):
                marker.unlink()
            for other in set(self.folder.glob(_QUESTIONS)) - {self._chunks}:
                shutil.rmtree(other)
        if not keep:
            shutil.rmtree(self.folder)

    def _file(self, chunk: str) -> Path:
        return self._chunks / f"{chunk}.json.gz"

    def has(self, chunk: str) -> bool:
        return self._file(chunk).is_file()

    def write(self, chunk: str, content: bytes) -> None:
        with errors_naming(self.shown):
            write_files({self._file(chunk): content}, overwrite=True)

    def read(self, chunk: str, width: int) -> ChunkReadings:
        """`width` is that of the statements' vectors."""

        def reading(results: Any, opinions: Any, statements: Any, vectors: str) -> FullReading:
            numbers = np.frombuffer(base64.b64decode(vectors), _VECTOR_TYPE)
            return FullReading(results, opinions, statements, numbers.reshape(len(statements), width))

        try:
            rows = json.loads(gzip.decompress(self._file(chunk).read_bytes()))
            return [[reading(*cell) for cell in row] for row in rows]
        except (EOFError, ValueError, gzip.BadGzipFile, zlib.error) as error:
            self._file(chunk).unlink()
            raise HeatError(f"Some work that was kept for {self.shown} is damaged. Run again to redo it.") from error

    def mark_written(self, draft: Path) -> None:
        """Remember an output, so that a run that is killed while it puts its files in place can be repeated."""
        (self._chunks / _marker(draft)).touch()

    def was_written(self, output: Path) -> bool:
        """Whether the file is, unchanged, one that an unfinished run left."""
        return os.path.isfile(output) and any(self.folder.glob(f"{_QUESTIONS}/{_marker(output)}"))


def _marker(file: Path) -> str:
    return f"written-{digest_of((file.stat().st_size, file.stat().st_mtime_ns))}"
