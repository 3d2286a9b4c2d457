"""The one reader of users' tables, for training and for analysis. It streams, and leaves cells as they are."""

import re
import sys
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from ..errors import HeatError
from .cells import unused_name
from .formats.delimited import read_text_table
from .formats.records import read_json, read_parquet
from .formats.text import Text
from .formats.workbooks import OLE, ZIP, read_workbook
from .names import HEAD_ROWS
from .snapshot import Snapshot
from .table import Layout, Table

_GRID_FLAGS = ("delimiter", "quoting", "header_row", "first_row")
_JSON = re.compile(r'\{\s*"|\[\s*[{"]')
_MARKUP = re.compile(r"<(!doctype|\?xml|html|head|body|table|div|meta|style)\b|<!--|MIME-Version:", re.IGNORECASE)


def read_table(source: Path | Snapshot, layout: Layout | None = None) -> Table:
    """Open a file of any kind that is read. The kind is told from the content, since file names often mislead."""
    snapshot = (source if isinstance(source, Snapshot) else Snapshot.of_file(source)).unpacked()
    table = _read(snapshot, layout or Layout())
    table.digest = snapshot.digest
    return table


def read_tables(paths: Sequence[Path | None], layout: Layout) -> list[Table]:
    """A table for each file, with a name of its own and at least one row. None stands for standard input."""
    tables: list[Table] = []
    for path in paths:
        table = read_table(path or Snapshot("standard input", sys.stdin.buffer), layout)
        if next(table.rows(), None) is None:
            raise HeatError(
                f"{table.name} has a header and nothing below it. Give a file with at least one text.",
                flags="If that row is a text, give --header_row 0.",
            )
        if path and table.name in (names := [earlier.name for earlier in tables]):
            table.name = unused_name(f"{path.absolute().parent.name}/{path.name}", names)
        tables.append(table)
    return tables


def open_text(snapshot: Snapshot, layout: Layout) -> Text | None:
    """None for a workbook or Parquet."""
    magic = snapshot.read_at(0, 4)
    if magic == b"%PDF":
        raise HeatError(f"{snapshot.name} is a PDF, which cannot be read. Save the table as xlsx or CSV.")
    return None if magic in (ZIP, OLE, b"PAR1") else Text(snapshot, layout.encoding)


def _read(snapshot: Snapshot, layout: Layout) -> Table:
    name, text = snapshot.name, open_text(snapshot, layout)
    if snapshot.read_at(0, 4) in (ZIP, OLE):
        return read_workbook(snapshot, layout)
    if layout.sheet is not None:
        raise HeatError(f"{name} is not a workbook, so it has no sheets.", flags="Leave out --sheet.")
    if text is None:
        layout.refuse(name, "Parquet", *_GRID_FLAGS)
        return read_parquet(snapshot)

    head = list(islice(text.lines(), 5 * HEAD_ROWS))
    start = "".join(head).lstrip()
    if not start:
        raise HeatError(f"{name} is empty. Give a file with at least one text.")
    if start[:1000].count("\0") > 3:  # a stray one occurs in exports
        raise HeatError(f"{name} is not text. Save it as xlsx or as UTF-8 CSV.")
    if _MARKUP.match(start):
        raise HeatError(f"{name} is HTML or XML, whatever its name says. Open it in a spreadsheet; save it as xlsx.")
    if snapshot.suffix in (".xlsx", ".ods", ".parquet"):
        raise HeatError(f"{name} is damaged, or is not what its name says. Save it as xlsx or CSV.")
    if snapshot.suffix in (".json", ".jsonl", ".ndjson") or (_JSON.match(start) and not layout.delimiter):
        layout.refuse(name, "JSON", *_GRID_FLAGS)
        table = read_json(text)
    else:
        table = read_text_table(text, head, layout)
    table.encoding = text.encoding
    table.guesses.insert(0, text.described())
    return table
