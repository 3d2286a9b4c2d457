"""Result rows to CSV, xlsx, JSON Lines or Parquet. Text stays text."""

import csv
import json
import math
import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

from ..errors import HeatError
from ..names import encodable
from ..tables.reading import Table, unused_name

RESULT_COLUMNS = {"row": int, "aspect": str, "label": str, "score": float, "terms": str, "evidence": str, "note": str}
XLSX_CELL_CHARACTERS = 32_767
XLSX_ROWS = 1_048_576

Rows = Iterable[Sequence[Any]]
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"\s*[+-]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?%?\s*")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def output_columns(table: Table) -> list[str]:
    """The input's columns, then ours. An input column that has one of our names gets the prefix `input_`."""
    columns: list[str] = []
    for name in table.columns:
        clash = name in RESULT_COLUMNS or name in columns
        columns.append(unused_name(f"input_{name}", [*table.columns, *columns]) if clash else name)
    return [*columns, *RESULT_COLUMNS]


def as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return encodable(cell)
    if isinstance(cell, list | dict):
        return encodable(json.dumps(cell, ensure_ascii=False, default=str))
    return "" if cell is None else str(cell)


def _inert(cell: Any) -> str:
    text = as_text(cell)
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _write_csv(path: Path, table: Table, rows: Rows, delimiter: str = ",") -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark to read UTF-8
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerow(map(_inert, output_columns(table)))
        writer.writerows(map(_inert, row) for row in rows)


def _write_json_lines(path: Path, table: Table, rows: Rows) -> None:
    columns = output_columns(table)
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        for row in rows:
            cells = (None if isinstance(cell, float) and math.isnan(cell) else cell for cell in row)
            file.write(json.dumps(dict(zip(columns, cells, strict=True)), ensure_ascii=False, default=str) + "\n")


def _xlsx_text(cell: Any) -> str:
    text = _NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", as_text(cell))
    if len(text) > XLSX_CELL_CHARACTERS:
        raise HeatError(
            f"A cell that begins {text[:30]!r} has {len(text):,} characters, and xlsx holds "
            f"{XLSX_CELL_CHARACTERS:,}. Write .csv, .jsonl or .parquet instead."
        )
    return text


def _write_xlsx(path: Path, table: Table, rows: Rows) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)

    def new_sheet() -> Any:
        sheet = book.create_sheet(unused_name("results", book.sheetnames))
        sheet.freeze_panes = "A2"
        sheet.append([cell_of(sheet, name) for name in output_columns(table)])
        return sheet

    def cell_of(sheet: Any, value: Any) -> Any:
        exact = math.isfinite(value) if isinstance(value, float) else isinstance(value, int) and abs(value) < 10**15
        if value is None or exact or (isinstance(value, date | time) and not getattr(value, "tzinfo", None)):
            return value
        cell = WriteOnlyCell(sheet, _xlsx_text(value))
        cell.data_type = "s"  # or "=..." would be a formula
        return cell

    sheet = new_sheet()
    for index, row in enumerate(rows):
        if index and index % (XLSX_ROWS - 1) == 0:
            sheet = new_sheet()
        sheet.append([cell_of(sheet, value) for value in row])
    book.save(path)


def _write_parquet(path: Path, table: Table, rows: Rows) -> None:
    import pyarrow as pa
    import pyarrow.parquet

    plain = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), datetime: pa.timestamp("us"), str: pa.string()}
    types = table.arrow_types
    if types is None:  # a column of one kind keeps it; a mixed one becomes text
        seen: list[set[type]] = [set() for _ in table.columns]
        for _, cells in table.rows():
            for kinds, cell in zip(seen, cells, strict=True):
                if cell is not None:
                    kinds.add(str if isinstance(cell, int) and abs(cell) > 2**53 else type(cell))
        single = [float if kinds == {int, float} else kinds.pop() if len(kinds) == 1 else str for kinds in seen]
        types = [plain.get(kind, pa.string()) for kind in single]
    schema = pa.schema(zip(output_columns(table), [*types, *map(plain.get, RESULT_COLUMNS.values())], strict=True))
    source = iter(rows)
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        while batch := list(islice(source, 8192)):
            columns = [
                [cell if cell is None else as_text(cell) for cell in cells] if kind == pa.string() else list(cells)
                for kind, cells in zip(schema.types, zip(*batch, strict=True), strict=True)
            ]
            writer.write_table(pa.table(columns, schema=schema))


_WRITERS: dict[str, Callable[[Path, Table, Rows], None]] = {
    ".csv": _write_csv,
    ".tsv": lambda path, table, rows: _write_csv(path, table, rows, "\t"),
    ".xlsx": _write_xlsx,
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
}


def writer_for(output: Path, table: Table) -> Callable[[Path, Table, Rows], None]:
    """The writer for this file name, once it is known that the format can hold the table."""
    suffix = output.suffix.lower()
    if suffix not in _WRITERS:
        raise HeatError(f"Cannot write {output.name}. End its name with one of {', '.join(_WRITERS)}.")
    if suffix == ".xlsx":
        for _, cells in table.rows():
            for cell in cells:
                _xlsx_text(cell)
    return _WRITERS[suffix]
