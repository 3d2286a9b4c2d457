"""Rows to CSV, xlsx, JSON Lines or Parquet. Text stays text."""

import csv
import io
import json
import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..errors import HeatError
from ..tables.cells import as_text, guarded, unused_name
from ..tables.table import Table
from .rows import Kinds, input_names

XLSX_CELL_UNITS = 32_767  # of UTF-16, in which an emoji takes two
XLSX_ROWS = 1_048_576

Rows = Iterable[Sequence[Any]]
# What XML cannot hold or would change, and an underscore that Excel would take for the start of such a code.
_XLSX_ESCAPED = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_XLSX_FIRST_DAY = date(1900, 3, 1)  # Excel has no earlier year, and takes 1900 for a leap year


def write_table(path: Path, table: Table | None, ours: Kinds, rows: Rows) -> None:
    """Write rows that have the table's columns, if any, and then ours. The name's ending chooses the format."""
    table = table or Table("", [], lambda: iter(()))
    _WRITERS[path.suffix.lower()](path, table, ours, rows)


def check_format(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise HeatError(f"Cannot write {path.name}. End its name with one of {', '.join(_WRITERS)}.")


def check_fits(path: Path, table: Table) -> None:
    """Refuse a table that the format cannot hold."""
    if path.suffix.lower() == ".xlsx":
        for cell in chain(table.columns, chain.from_iterable(cells for _, cells in table.rows())):
            _xlsx_text(cell)


def _header(table: Table, ours: Kinds) -> list[str]:
    return [*input_names(table.columns, ours), *ours]


def _write_csv(path: Path, table: Table, ours: Kinds, rows: Rows, delimiter: str = ",") -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark to read UTF-8
        csv.writer(file, delimiter=delimiter).writerows(
            map(guarded, row) for row in chain([_header(table, ours)], rows)
        )


def _finite(cell: Any) -> Any:
    """JSON has no NaN, which is a missing value, and no infinity, which becomes text."""
    if isinstance(cell, float) and not math.isfinite(cell):
        return None if math.isnan(cell) else str(cell)
    if isinstance(cell, list | tuple):
        return list(map(_finite, cell))
    return {key: _finite(value) for key, value in cell.items()} if isinstance(cell, dict) else cell


def _write_json_lines(path: Path, table: Table, ours: Kinds, rows: Rows) -> None:
    header = _header(table, ours)
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        for row in rows:
            record = dict(zip(header, map(_finite, row), strict=True))
            file.write(json.dumps(record, ensure_ascii=False, allow_nan=False, default=str) + "\n")


def _xlsx_text(cell: Any) -> str:
    text = _XLSX_ESCAPED.sub(lambda match: f"_x{ord(match[0]):04X}_", as_text(cell))
    if (units := len(text.encode("utf-16-le")) // 2) > XLSX_CELL_UNITS:
        raise HeatError(
            f"A cell that begins {text[:30]!r} has {units:,} characters as Excel counts them, and xlsx holds "
            f"{XLSX_CELL_UNITS:,}. Write .csv, .jsonl or .parquet instead."
        )
    return text


def _xlsx_holds(value: Any) -> bool:
    """Whether Excel has a type that keeps the value exactly."""
    if isinstance(value, date | time):
        day = value.date() if isinstance(value, datetime) else value
        return not getattr(value, "tzinfo", None) and (isinstance(day, time) or day >= _XLSX_FIRST_DAY)
    return math.isfinite(value) if isinstance(value, float) else isinstance(value, int) and abs(value) < 10**15


def _write_xlsx(path: Path, table: Table, ours: Kinds, rows: Rows) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)

    def new_sheet() -> Any:
        sheet = book.create_sheet(unused_name("results", book.sheetnames))
        sheet.freeze_panes = "A2"
        sheet.append([cell_of(sheet, name) for name in _header(table, ours)])
        return sheet

    def cell_of(sheet: Any, value: Any) -> Any:
        if value is None or _xlsx_holds(value):
            return value
        cell = WriteOnlyCell(sheet, _xlsx_text(value))
        cell.data_type = "s"  # or "=..." would be a formula
        return cell

    # After a failure, whatever openpyxl leaves open prints a traceback when it is collected. So the sheets are
    # closed here, and the archive, which is compressed, is made in memory.
    archive = io.BytesIO()
    try:
        sheet = new_sheet()
        for index, row in enumerate(rows):
            if index and index % (XLSX_ROWS - 1) == 0:
                sheet = new_sheet()
            sheet.append([cell_of(sheet, value) for value in row])
        for sheet in book:
            sheet.close()
    except BaseException:
        for sheet in book:
            with suppress(Exception):
                sheet.close()
        raise
    book.save(archive)
    path.write_bytes(archive.getbuffer())


def _column_kinds(table: Table) -> list[type]:
    """A column of one kind keeps it; a mixed one becomes text."""
    seen: list[set[type]] = [set() for _ in table.columns]
    for _, cells in table.rows():
        for kinds, cell in zip(seen, cells, strict=True):
            if cell is not None:
                kinds.add(str if isinstance(cell, int) and abs(cell) > 2**53 else type(cell))
    return [float if kinds == {int, float} else kinds.pop() if len(kinds) == 1 else str for kinds in seen]


def _write_parquet(path: Path, table: Table, ours: Kinds, rows: Rows) -> None:
    import pyarrow as pa
    import pyarrow.parquet

    def arrow_types(kinds: Iterable[type]) -> list[Any]:
        plain = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), datetime: pa.timestamp("us")}
        return [plain.get(kind, pa.string()) for kind in kinds]

    types = [*(table.arrow_types or arrow_types(_column_kinds(table))), *arrow_types(ours.values())]
    schema = pa.schema(zip(map(as_text, _header(table, ours)), types, strict=True))
    source = iter(rows)
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        while batch := list(islice(source, 8192)):
            columns = [
                [cell if cell is None else as_text(cell) for cell in cells] if kind == pa.string() else list(cells)
                for kind, cells in zip(schema.types, zip(*batch, strict=True), strict=True)
            ]
            writer.write_table(pa.table(columns, schema=schema))


_WRITERS: dict[str, Callable[[Path, Table, Kinds, Rows], None]] = {
    ".csv": _write_csv,
    ".tsv": partial(_write_csv, delimiter="\t"),
    ".xlsx": _write_xlsx,
    ".jsonl": _write_json_lines,
    ".parquet": _write_parquet,
}
