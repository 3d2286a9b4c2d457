"""A private copy of a user's file. A table is read several times, and the user may save over it meanwhile."""

import gzip
import hashlib
import io
import os
import tempfile
import weakref
import zlib
from pathlib import Path
from typing import IO, Any

from ..errors import HeatError

MAX_UNPACKED_BYTES = 2_000_000_000
_BLOCK = 1 << 20


class Snapshot:
    """The bytes of a stream, in a temporary file that is removed even if the process is killed."""

    def __init__(self, name: str, stream: IO[bytes]) -> None:
        self.name = name
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        digest = hashlib.sha256()
        while block := stream.read(_BLOCK):
            digest.update(block)
            self._file.write(block)
        self.size, self.digest = self._file.tell(), digest.hexdigest()
        self.suffix = Path(name.lower().removesuffix(".gz")).suffix

    @classmethod
    def of_file(cls, path: Path) -> "Snapshot":
        if not path.is_file():
            raise HeatError(f"{path} is not a file. Check the path.")
        with path.open("rb") as file:
            before = os.fstat(file.fileno())
            snapshot = cls(path.name, file)
            if (snapshot.size, os.fstat(file.fileno()).st_mtime_ns) != (before.st_size, before.st_mtime_ns):
                raise HeatError(f"{path.name} changed while it was being read. Wait until it is saved, and try again.")
        return snapshot

    def unpacked(self) -> "Snapshot":
        if self.read_at(0, 2) != b"\x1f\x8b":
            return self
        try:
            with gzip.open(self.open()) as file:
                if file.seek(MAX_UNPACKED_BYTES + 1) > MAX_UNPACKED_BYTES:
                    raise HeatError(f"{self.name} unpacks to over {MAX_UNPACKED_BYTES // 10**9} GB. Unpack it first.")
                file.rewind()
                return Snapshot(self.name, file)  # type: ignore[arg-type]
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise HeatError(f"{self.name} is a damaged gzip file ({error}). Copy or download it again.") from error

    def read_at(self, position: int, count: int) -> bytes:
        self._file.seek(position)
        return self._file.read(count)

    def open(self) -> io.BufferedReader:
        """A reader with a position of its own."""
        return io.BufferedReader(_Reader(self), 1 << 16)


class _Reader(io.RawIOBase):
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.position = snapshot, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origin = {os.SEEK_SET: 0, os.SEEK_CUR: self.position, os.SEEK_END: self.snapshot.size}[whence]
        self.position = max(0, origin + offset)
        return self.position

    def readinto(self, buffer: Any) -> int:
        block = self.snapshot.read_at(self.position, len(buffer))
        buffer[: len(block)] = block
        self.position += len(block)
        return len(block)
