"""Bytes to lines of text."""

import io
import re
import sys
from collections.abc import Iterator

from ...errors import HeatError
from ..cells import preview
from ..snapshot import Snapshot

MAX_LINE_CHARACTERS = 20_000_000
# chardet takes a file with many control codes for binary, but text from a terminal has these, as in its colours.
_TERMINAL_CODES_AS_BLANKS = bytes.maketrans(b"\a\b\x0e\x0f\x1b", b" " * 5)
# Other Latin code pages are left out: chardet sometimes chooses them for a Windows-1252 file with few accents.
_CANDIDATES = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1252", "cp1251", "cp1253", "cp1255", "cp1256", "gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949"),
)


class Text:
    def __init__(self, snapshot: Snapshot, encoding: str | None) -> None:
        self.snapshot, self.name, self.guessed = snapshot, snapshot.name, encoding is None
        if encoding is None:
            import chardet

            content = snapshot.read_at(0, snapshot.size).translate(_TERMINAL_CODES_AS_BLANKS)
            encoding = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_CANDIDATES)["encoding"]
        if encoding is None:
            raise HeatError(f"{self.name} is not text. Save it as xlsx or as UTF-8 CSV.", flags="Or give --encoding.")
        try:
            "a".encode(encoding)
        except LookupError as error:
            raise HeatError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16, cp1252 or gbk.") from error
        self.encoding = encoding

    def lines(self) -> Iterator[str]:
        """The lines with their endings."""
        number = 0
        with io.TextIOWrapper(self.snapshot.open(), self.encoding, errors="surrogateescape", newline="") as file:
            try:
                for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS), ""), 1):
                    if len(line) == MAX_LINE_CHARACTERS:
                        raise HeatError(
                            f"{self.name}, line {number}, is over {MAX_LINE_CHARACTERS:,} characters. Split it."
                        )
                    if not line.isascii():
                        line.encode()  # fails on the bytes that could not be decoded
                    yield line.removeprefix("\ufeff") if number == 1 else line
            except UnicodeError as error:
                raise HeatError(
                    f"{self.name}, line {number}, is not valid {self.encoding}. Save the file as UTF-8.",
                    flags="Or give --encoding.",
                ) from error

    def described(self) -> str:
        """The encoding; for a guess among code pages, with a word by which the user can check it."""
        if self.guessed and not self.encoding.lower().startswith(("utf", "ascii")):
            line = next((line for line in self.lines() if not line.isascii()), "")
            if word := re.search(r"\w{0,12}[^\0-\x7f]\w{0,12}", line):
                return (
                    f"Encoding: {self.encoding}, a guess that gives {preview(word[0])}. "
                    "If that is garbled, give --encoding, such as mac_roman or cp1250."
                )
        return f"Encoding: {self.encoding} (--encoding)."


def piped_text(max_characters: int) -> str:
    """Standard input, decoded as a file is and not by the system's code page."""
    max_bytes = 4 * max_characters + 4  # no encoding takes more
    if len(content := sys.stdin.buffer.read(max_bytes + 1)) > max_bytes:
        raise HeatError(f"Standard input is over the limit of {max_characters:,} characters. Split it.")
    return "".join(Text(Snapshot("Standard input", io.BytesIO(content)), None).lines())
