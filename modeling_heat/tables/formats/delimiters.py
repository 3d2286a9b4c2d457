"""Which character separates the cells of a text file, judged from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from ..cells import is_code
from ..names import HEAD_ROWS, are_names, is_common_name, names_text

DELIMITERS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar"}
NO_DELIMITER = "\ud800"  # no decoded text holds it
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # a terminal's, whose semicolons separate no cells


class OddHeader(NamedTuple):
    """A header with another delimiter than the rows below it, as when it was typed above an export."""

    line: str
    names: list[str]
    delimiter: str
    row_delimiter: str


def find_odd_header(head: list[str]) -> OddHeader | None:
    for index, line in enumerate(head[:10]):
        used = [delimiter for delimiter in DELIMITERS if delimiter in line]
        if len(used) != 1 or not (rows := _rows([line], used[0], skipinitialspace=True)):
            continue
        (own,), (names,), below = used, rows, list(filter(str.strip, head[index + 1 :]))
        is_plain_header = any(names_text(name) or is_common_name(name) for name in names)
        if len(names) < 2 or not are_names(names) or (index and not is_plain_header):
            continue
        candidates = [own, *(other for other in DELIMITERS if not _is_punctuation(other, below))]
        best = max(candidates, key=lambda delimiter: _fit(below, delimiter, len(names)))  # `own` wins a tie
        if best != own and _fit(below, best, len(names))[0] > 0.5:
            return OddHeader(line, names, own, best)
        if is_plain_header:
            break
    return None


def _is_punctuation(delimiter: str, lines: list[str]) -> bool:
    """Whether most lines have it only before a blank or at their end, as prose does."""
    return 2 * sum(bool(re.search(re.escape(delimiter) + r"\S", line)) for line in lines) <= len(lines)


def _fit(lines: list[str], delimiter: str, width: int) -> tuple[float, int]:
    """The share of rows that it cuts into `width` cells, and how many of those cells are numbers, dates or ids."""
    rows = _rows(lines, delimiter)
    fitting = [row for row in rows if len(row) == width]
    return len(fitting) / max(1, len(rows)), sum(is_code(cell) for row in fitting for cell in row)


def _rows(lines: list[str], delimiter: str, skipinitialspace: bool = False) -> list[list[str]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=skipinitialspace)
    return [row for row in islice(reader, HEAD_ROWS) if any(row) and not row[0].startswith("#")]


def find_delimiter(head: list[str], suffix: str) -> str:
    """The delimiter of a file that starts with the lines `head`, and whose name ends in `suffix`."""
    head = [_COLOUR_CODE.sub("", line) for line in head]
    delimiter = _most_regular(head, "\t" if suffix == ".txt" else DELIMITERS)
    if delimiter is None or (delimiter in ",;" and _is_one_column(head, delimiter)):
        return NO_DELIMITER
    return delimiter if suffix in (".csv", ".tsv") or _has_header(head, delimiter) else NO_DELIMITER


def _most_regular(head: list[str], candidates: Iterable[str]) -> str | None:
    """The delimiter that cuts most rows into the same number of cells. None for a single column.

    `csv.Sniffer` is misled by prose, which is full of commas and apostrophes, and by a title row.
    """
    best, best_score = None, (0.0, 0)
    for delimiter in candidates:
        rows = _rows(head, delimiter, skipinitialspace=True)
        for header, row in enumerate(rows[:10]):
            widths = Counter(map(len, rows[header:]))
            commonest = max(widths, key=lambda width: (widths[width], width == len(row)))
            is_header = any(map(names_text, row)) and are_names(row)
            if len(row) > 1 and (len(row) == commonest or is_header):
                prose = any(len(cell.split()) > 6 or cell.rstrip().endswith((".", "!")) for cell in row)
                score = (widths[len(row)] / len(rows) - 0.5 * prose + 0.5 * is_header, len(row) * (delimiter != ","))
                if score > best_score and (
                    not prose or header == 0 or delimiter == "\t" or any(map(is_common_name, row))
                ):
                    best, best_score = delimiter, score
                break
    return best


def _is_one_column(head: list[str], mark: str) -> bool:
    """Whether the file starts with a lone name such as "review", and has a blank after every such mark."""
    return names_text(head[0]) and not any(
        re.search(rf"{mark}\S", line) or any(map(names_text, line.split(mark))) for line in head[1:]
    )


def _has_header(head: list[str], delimiter: str) -> bool:
    """Tells a table from lines of prose, in a file whose name does not."""
    first = next((line for line in head if delimiter in line), "").rstrip().split(delimiter)
    if any(map(names_text, first)):
        return True
    return are_names(first) and (delimiter == "\t" or not any(cell.startswith(" ") for cell in first))
