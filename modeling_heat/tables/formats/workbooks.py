"""Spreadsheets: xlsx through openpyxl, which streams and sees number formats; xls, xlsb and ods through calamine."""

import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from ...errors import HeatError
from ..headers import from_grid
from ..names import HEAD_ROWS
from ..snapshot import MAX_UNPACKED_BYTES, Snapshot
from ..table import Layout, Row, Rows, Table

ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class _Sheet(NamedTuple):
    title: str
    visible: bool
    grid: Rows


def read_workbook(snapshot: Snapshot, layout: Layout) -> Table:
    name = snapshot.name
    layout.refuse(name, "a workbook", "delimiter", "quoting")
    sheets = _xlsx_sheets(snapshot) if _is_xlsx(snapshot) else _other_sheets(snapshot)
    filled = [sheet for sheet in sheets if any(any(cells) for _, cells in islice(sheet.grid(), HEAD_ROWS))]
    if not filled:
        raise HeatError(f"{name} is empty. Give a file with at least one text.")
    if layout.sheet is None:
        chosen = [sheet for sheet in filled if sheet.visible]
    else:
        chosen = [sheet for sheet in sheets if sheet.title.casefold() == layout.sheet.casefold()]
    if len(chosen) != 1:
        titles = ", ".join(sheet.title for sheet in filled)
        advice = "Save the one with the reviews as a file of its own."
        raise HeatError(f"{name} has the sheets {titles}. {advice}", flags="Or give --sheet with one of them.")
    table = from_grid(name, chosen[0].grid, layout)
    table.guesses.insert(0, f"Sheet: {chosen[0].title!r} (--sheet).")
    return table


def _unreadable(snapshot: Snapshot, error: Exception) -> HeatError:
    kind = snapshot.suffix[1:] if snapshot.suffix in (".xls", ".xlsb", ".ods") else "xlsx"
    return HeatError(
        f"{snapshot.name} is not a readable {kind} workbook ({error}). Save it as xlsx or CSV, without a password."
    )


def _is_xlsx(snapshot: Snapshot) -> bool:
    if snapshot.read_at(0, len(ZIP)) != ZIP:
        return False
    try:
        with zipfile.ZipFile(snapshot.open()) as archive:
            entries = {entry.filename: entry.file_size for entry in archive.infolist()}
    except zipfile.BadZipFile as error:
        raise _unreadable(snapshot, error) from error
    if sum(entries.values()) > MAX_UNPACKED_BYTES:
        raise HeatError(f"{snapshot.name} unpacks to more than {MAX_UNPACKED_BYTES // 10**9} GB. Save it as CSV.")
    if entries.keys().isdisjoint(("[Content_Types].xml", "content.xml")):
        raise HeatError(f"{snapshot.name} is a zip archive, and no workbook. Unpack it, and give the file inside.")
    return entries.keys().isdisjoint(("content.xml", "xl/workbook.bin"))


def _xlsx_sheets(snapshot: Snapshot) -> list[_Sheet]:
    import openpyxl

    faults = (zipfile.BadZipFile, KeyError, SyntaxError, OSError)

    def grid_of(sheet: Any) -> Rows:
        def grid() -> Iterator[Row]:
            sheet.reset_dimensions()  # some programs write wrong ones, which would cut the table
            try:
                for number, cells in enumerate(sheet.iter_rows(), 1):
                    yield number, [_xlsx_value(cell) for cell in cells]
            except faults as error:
                raise _unreadable(snapshot, error) from error

        return grid

    try:
        book = openpyxl.load_workbook(snapshot.open(), read_only=True, data_only=True)
    except faults as error:
        raise _unreadable(snapshot, error) from error
    return [_Sheet(sheet.title, sheet.sheet_state == "visible", grid_of(sheet)) for sheet in book.worksheets]


def _xlsx_value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):  # Excel's way to write control codes, and "_x" itself
        return re.sub("_x(00[01][0-9A-F]|005F)_", lambda match: chr(int(match[1], 16)), value)
    if type(value) is int and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # shown as 007
    return value


def _other_sheets(snapshot: Snapshot) -> list[_Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    def grid_of(title: str) -> Rows:
        rows = book.get_sheet_by_name(title).to_python(skip_empty_area=False)
        return lambda: enumerate(([_other_value(cell) for cell in cells] for cells in rows), 1)

    try:
        book = CalamineWorkbook.from_filelike(snapshot.open())
        return [
            _Sheet(sheet.name, sheet.visible == SheetVisibleEnum.Visible, grid_of(sheet.name))
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
        ]
    except CalamineError as error:
        raise _unreadable(snapshot, error) from error


def _other_value(cell: Any) -> Any:
    """These formats have no whole numbers, and no empty cell but an empty string."""
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return None if cell == "" else cell
