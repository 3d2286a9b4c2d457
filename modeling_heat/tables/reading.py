"""The one reader of users' tables, for training and for analysis. It streams, and leaves cells as they are."""

import csv
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..errors import HeatError
from .headers import Row, find_header, has_header, is_blank, is_prose, name_key, names_text, used_width, word_count
from .text_files import MAX_LINE_CHARACTERS, detect_delimiter, read_lines

MAX_COLUMNS = 2_000
MAX_JSON_BYTES = 200_000_000  # a JSON array is read whole; JSON Lines has no limit
MAX_UNPACKED_BYTES = 2_000_000_000

_HEAD_ROWS = 200
_NO_DELIMITER = "\ud800"  # no decoded text holds it


@dataclass
class Table:
    name: str
    columns: list[str]
    rows: Callable[[], Iterator[Row]]  # each call reads from the start; rows are as wide as `columns`
    arrow_types: list[Any] | None = None  # where the file declares them
    title_rows: int = 0  # filled rows above the header, which are passed over
    warnings: list[str] = field(default_factory=list)

    def find(self, *names: str) -> int | None:
        """The column with the first of these names, in any letter case, singular or plural."""
        keys = [name_key(column) for column in self.columns]
        for name in names:
            if name in self.columns:
                return self.columns.index(name)
            if keys.count(name_key(name)) > 1:
                raise HeatError(f"{self.name} has several columns called {name!r}. Rename all but one.")
            if name_key(name) in keys:
                return keys.index(name_key(name))
        return None

    def column(self, name: str) -> int:
        if (index := self.find(name)) is None:
            raise HeatError(f"{self.name} has no column {name!r}. Choose one of: {', '.join(self.columns)}.")
        return index

    def text_column(self, name: str | None) -> int:
        """The column asked for; else the one that is named like a text, or that alone holds prose."""
        if name is not None:
            return self.column(name)
        head = [cells for _, cells in islice(self.rows(), _HEAD_ROWS)]
        texts = [
            [cell for cell in column if isinstance(cell, str) and cell.strip()] for column in zip(*head, strict=True)
        ]
        words = [sum(map(word_count, column)) / max(1, len(column)) for column in texts] or [0.0] * len(self.columns)
        named = [index for index, column in enumerate(self.columns) if names_text(column)]
        prose = [index for index, count in enumerate(words) if count >= max(3, max(words) / 3)]
        prose += [index for index in named if index not in prose and words[index] > 1.2]  # terse, but not a code
        for candidates in ([index for index in named if index in prose], prose, named, range(len(self.columns))):
            if len(candidates) == 1:
                return candidates[0]
        raise HeatError(
            f"It is not clear which column of {self.name} holds the text. "
            f"Give --text_column with one of: {', '.join(self.columns)}."
        )


def read_table(path: Path, *, encoding: str | None = None, sheet: str | None = None) -> Table:
    """Open CSV, TSV, xlsx, JSON, JSON Lines, Parquet, or a text file with one review a line."""
    if not path.is_file():
        raise HeatError(f"{path} is not a file. Check the path.")
    with path.open("rb") as file:
        magic = file.read(4)
    suffix = path.suffix.lower()
    if magic == b"PK\x03\x04":
        return _from_grid(path.name, lambda: _sheet_rows(path, sheet))
    if sheet is not None:
        raise HeatError(f"{path.name} is not an xlsx workbook, so it has no sheets. Leave out --sheet.")
    if magic == b"PAR1":
        return _parquet(path)
    if magic.startswith((b"\xd0\xcf\x11\xe0", b"%PDF", b"\x1f\x8b", b"\x89PNG")) or suffix in (".xlsx", ".parquet"):
        raise HeatError(f"{path.name} is damaged, locked or of a kind that cannot be read. Save it as xlsx or CSV.")

    def lines() -> Iterator[str]:
        return read_lines(path, encoding)

    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    head = list(islice(lines(), 5 * _HEAD_ROWS))
    start = "".join(head[:20]).lstrip()
    if not start:
        raise HeatError(f"{path.name} is empty. Give a file with at least one text.")
    if start[:1000].count("\0") > 3:  # a stray one occurs in exports
        raise HeatError(f"{path.name} is not text. Save it as xlsx or as UTF-8 CSV.")
    if suffix in (".json", ".jsonl", ".ndjson") or re.match(r'\{\s*"|\[\s*[{"]', start):
        return from_records(path.name, _json_records(path, lines))
    if hint := re.fullmatch(r"sep=(.)\s*", head[0]):  # Excel's own way to name the delimiter
        return _from_grid(path.name, lambda: _delimited(path.name, chain("\n", islice(lines(), 1, None)), hint[1]))
    delimiter = detect_delimiter(head, "\t") if suffix == ".txt" else detect_delimiter(head)
    if delimiter == "," and names_text(head[0]) and is_prose(head[1:]):
        delimiter = None
    tabular = suffix in (".csv", ".tsv")
    if delimiter and (tabular or has_header(head, delimiter)):
        return _from_grid(path.name, lambda: _delimited(path.name, lines(), delimiter))
    if tabular:
        return _from_grid(path.name, lambda: _delimited(path.name, lines(), None))
    header = names_text(head[0])
    return Table(
        path.name,
        [head[0].strip() if header else "text"],
        lambda: ((n, [line.rstrip("\r\n")]) for n, line in enumerate(lines(), 1) if n > header and line.strip()),
    )


def _delimited(name: str, lines: Iterable[str], delimiter: str | None) -> Iterator[Row]:
    """Rows of delimited text. Without a delimiter there is one column, whose commas are text."""
    source, raw, number = iter(lines), [], 0

    def remembered() -> Iterator[str]:
        for line in source:
            raw.append(line)
            yield line

    reader = csv.reader(remembered(), delimiter=delimiter or _NO_DELIMITER, strict=True)
    while True:
        number += 1
        raw.clear()
        try:
            row = next(reader)
            if delimiter and len(row) > 1 and any(cell.startswith(' "') for cell in row):  # typed as: a, "b, c"
                row = next(csv.reader(chain(list(raw), source), delimiter=delimiter, skipinitialspace=True))
        except StopIteration:
            return
        except csv.Error as error:
            if len(raw) > 1 or "expected after" not in str(error):
                raise HeatError(
                    f"{name}, row {number}, opens a quotation mark that is not closed properly ({error}). "
                    'Close it, and double any " inside a cell.'
                ) from error
            row = raw[0].rstrip("\r\n").split(delimiter or _NO_DELIMITER)  # a cell that merely begins with a quotation
        yield number, row


def _from_grid(name: str, grid: Callable[[], Iterator[Row]]) -> Table:
    """A table from rows of cells, below any title. Cells beyond the header get columns of their own."""
    head = [(number, cells) for number, cells in islice(grid(), _HEAD_ROWS) if not all(map(is_blank, cells))]
    if not head:
        raise HeatError(f"{name} is empty. Give a file with at least one text.")
    index = find_header(head)
    start, header = (0, []) if index is None else head[index]
    width, widest = max((used_width(cells), -number) for number, cells in grid() if number >= start)
    if width > MAX_COLUMNS:
        raise HeatError(f"{name} has {width:,} columns; the limit is {MAX_COLUMNS:,}. Remove some.")
    columns: list[str] = []
    for position, cell in enumerate((header + [None] * width)[:width], 1):
        columns.append(unused_name(f"column {position}" if is_blank(cell) else str(cell).strip(), columns))

    def rows() -> Iterator[Row]:
        for number, cells in grid():
            # A wholly blank row is spacing. A lone "" is how programs write an empty text.
            if number > start and (not all(map(is_blank, cells)) or (width == 1 and cells == [""])):
                yield number, (cells + [None] * width)[:width]

    table = Table(name, columns, rows, title_rows=index or 0)
    if width > len(header) > 0:
        table.warnings.append(
            f"Row {-widest} of {name} has more cells than the header. If a comma has cut its text in two, "
            "put that text in quotation marks."
        )
    return table


def unused_name(name: str, taken: Iterable[str]) -> str:
    names = set(taken)
    return next(new for new in (name, *(f"{name}_{n}" for n in range(2, len(names) + 3))) if new not in names)


def _sheet_rows(path: Path, sheet: str | None) -> Iterator[Row]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise HeatError(f"{path.name} unpacks to more than {MAX_UNPACKED_BYTES // 10**9} GB. Save it as CSV.")
        with path.open("rb") as file:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            for one in book.worksheets:
                one.reset_dimensions()  # some programs write wrong ones, which would cut the table
            filled = [one for one in book.worksheets if any(map(any, islice(one.values, _HEAD_ROWS)))]
            if sheet is None:
                chosen = [one for one in filled if one.sheet_state == "visible"]
            else:
                chosen = [one for one in book.worksheets if one.title.casefold() == sheet.casefold()]
            if filled and len(chosen) != 1:
                titles = ", ".join(one.title for one in filled)
                raise HeatError(f"{path.name} has the sheets {titles}. Give --sheet with one of them.")
            for number, cells in enumerate(chosen[0].iter_rows() if chosen else (), 1):
                yield number, [_cell_value(cell) for cell in cells]
    except (zipfile.BadZipFile, KeyError, SyntaxError, OSError) as error:
        raise HeatError(f"{path.name} is not a readable xlsx workbook ({error}). Save it again, or as CSV.") from error


def _cell_value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        return re.sub("_x(00[01][0-9A-F])_", lambda match: chr(int(match[1], 16)), value)  # Excel's control codes
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # shown as 007
    return value


def _parquet(path: Path) -> Table:
    import pyarrow
    import pyarrow.parquet

    def cells() -> Iterator[Any]:
        try:
            with pyarrow.parquet.ParquetFile(path) as file:
                yield file.schema_arrow
                for batch in file.iter_batches(2048):
                    yield from map(list, zip(*(column.to_pylist() for column in batch.columns), strict=True))
        except (pyarrow.ArrowException, OSError) as error:
            raise HeatError(f"{path.name} is not a readable Parquet file ({error}). Save it again.") from error

    schema = next(cells())
    return Table(path.name, schema.names, lambda: enumerate(islice(cells(), 1, None), 1), schema.types)


def _json_records(path: Path, lines: Callable[[], Iterator[str]]) -> Callable[[], Iterator[tuple[int, Any]]]:
    def parse(text: str, line: int | None) -> Any:
        try:
            return json.loads(text, strict=False)
        except (ValueError, RecursionError) as error:
            where = f"line {line or getattr(error, 'lineno', 1)}"
            raise HeatError(
                f"{path.name}, {where}, is not valid JSON ({getattr(error, 'msg', error)}). Mend it."
            ) from error

    first = [line.strip() for line in islice(filter(str.strip, lines()), 2)]
    by_line = len(first) == 2 and first[0].endswith(("}", '"')) and first[0].startswith(("{", '"'))
    if by_line or (path.suffix.lower() in (".jsonl", ".ndjson") and first[0][0] != "[" and first[0] != "{"):
        return lambda: ((number, parse(line, number)) for number, line in enumerate(lines(), 1) if line.strip())
    if path.stat().st_size > MAX_JSON_BYTES:
        raise HeatError(f"{path.name} is over {MAX_JSON_BYTES // 10**6} MB, the limit for JSON. Save it as JSON Lines.")
    content = parse("".join(lines()), None)
    if isinstance(content, dict):
        lists = [value for value in content.values() if isinstance(value, list)]
        if len(lists) == len(content) > 1 and len({len(one) for one in lists}) == 1:  # a list for each column
            content = [dict(zip(content, cells, strict=True)) for cells in zip(*lists, strict=True)]
        elif content and all(isinstance(value, dict) for value in content.values()):  # pandas' default
            keys = dict.fromkeys(chain.from_iterable(content.values()))
            content = [{name: column.get(key) for name, column in content.items()} for key in keys]
        elif len(lists) == 1 and not any(
            names_text(name) and isinstance(value, str) for name, value in content.items()
        ):
            content = lists[0]  # {"reviews": [...]}
    return lambda: enumerate(content if isinstance(content, list) else [content], 1)


def from_records(name: str, records: Callable[[], Iterable[tuple[int, Any]]]) -> Table:
    """A table from numbered dicts, with every key that any of them has. A bare value is a `text`."""

    def dicts() -> Iterator[tuple[int, dict[str, Any]]]:
        return ((number, one if isinstance(one, dict) else {"text": one}) for number, one in records())

    columns = list(dict.fromkeys(key for _, record in dicts() for key in record))
    if not 0 < len(columns) <= MAX_COLUMNS:
        raise HeatError(f"{name} has {len(columns):,} fields; expected records with 1 to {MAX_COLUMNS:,}.")
    return Table(name, columns, lambda: ((number, [one.get(key) for key in columns]) for number, one in dicts()))
