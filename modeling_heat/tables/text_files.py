"""Text files as people save them: which encoding, and which delimiter."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from ..errors import HeatError

MAX_LINE_CHARACTERS = 20_000_000
_DELIMITERS = "\t;,|"
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_WESTERN = "cp1252"
_SAMPLE_BYTES = 200_000


def detect_encoding(path: Path) -> str:
    """A byte-order mark decides; else UTF-8 if the whole file is; else the likeliest legacy encoding."""
    with path.open("rb") as file:
        head = file.read(4096)
        for mark, encoding in _MARKS:
            if head.startswith(mark):
                return encoding
        zeros = head[0::2].count(0), head[1::2].count(0)
        if max(zeros) > max(len(head) // 16, 4 * min(zeros)):
            return "utf-16-be" if zeros[0] > zeros[1] else "utf-16-le"
        file.seek(0)
        sample, valid, invalid = bytearray(), 0, 0  # the lines that are not UTF-8, wherever they are
        while len(sample) < _SAMPLE_BYTES and (line := file.readline(4 * MAX_LINE_CHARACTERS)):
            try:
                valid += not line.decode("utf-8").isascii()
            except UnicodeDecodeError:
                sample += line
                invalid += 1
    if valid >= invalid:  # a few stray bytes in UTF-8 are reported where they stand
        return "utf-8"
    # Western text has its accents one at a time. On so few bytes, detectors guess among many code pages.
    runs = re.findall(rb"[\x80-\xff]+", sample)
    if sum(len(run) for run in runs if len(run) > 3) * 2 < sum(map(len, runs)):
        return _WESTERN
    matches = from_bytes(bytes(sample), cp_isolation=["gb18030", "cp932", "cp1251", _WESTERN], threshold=0.5)
    best = matches.best()
    if best is None:
        raise HeatError(f"The encoding of {path.name} is not clear. Save it as UTF-8, or give --encoding.")
    # Without a language to go by, GBK is by far the commonest of these.
    plausible = {match.encoding for match in matches}
    return "gb18030" if "gb18030" in plausible and best.coherence < 0.3 else best.encoding


def read_lines(path: Path, encoding: str | None) -> Iterator[str]:
    """The lines with their endings."""
    encoding = encoding or detect_encoding(path)
    try:
        "a".encode(encoding)
    except LookupError as error:
        raise HeatError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16, cp1252 or gbk.") from error
    number = 0
    with path.open(encoding=encoding, newline="", errors="surrogateescape") as file:
        try:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS), ""), 1):
                if len(line) == MAX_LINE_CHARACTERS:
                    raise HeatError(
                        f"{path.name}, line {number}, is over {MAX_LINE_CHARACTERS:,} characters. Split it."
                    )
                if not line.isascii():
                    line.encode()  # fails on the bytes that could not be decoded
                yield line.removeprefix("\ufeff") if number == 1 else line
        except UnicodeError as error:
            raise HeatError(
                f"{path.name}, line {number}, is not valid {encoding}. Save the file as UTF-8, or give --encoding."
            ) from error


def detect_delimiter(head: list[str], candidates: str = _DELIMITERS) -> str | None:
    """The delimiter that cuts most rows into the same number of cells. None for a single column.

    `csv.Sniffer` is misled by prose, which is full of commas and apostrophes, and by a title row.
    """
    best, best_score = None, (0.0, 0)
    for delimiter in candidates:
        reader = csv.reader(io.StringIO("".join(head), newline=""), delimiter=delimiter, skipinitialspace=True)
        rows = [row for row in islice(reader, 200) if any(row) and not row[0].startswith("#")]
        for header, row in enumerate(rows[:10]):
            widths = Counter(map(len, rows[header:]))
            if len(row) > 1 and len(row) == max(widths, key=lambda width: (widths[width], width == len(row))):
                prose = any(len(cell.split()) > 6 or cell.rstrip().endswith((".", "!")) for cell in row)
                score = (widths[len(row)] / len(rows) - 0.5 * prose, len(row) * (delimiter != ","))
                if score > best_score and (not prose or header == 0 or delimiter == "\t"):
                    best, best_score = delimiter, score
                break
    return best
