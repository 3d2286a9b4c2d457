"""A first look at a file, for an interface that lets the user confirm the columns. No model is loaded."""

from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..storage.files import FileName
from ..tables.cells import as_text
from ..tables.columns import date_column, id_column, likely_text_columns, rating_column
from ..tables.reading import read_tables
from ..tables.table import Layout


class FilePreview(NamedTuple):
    name: str
    columns: list[str]
    rows: list[list[str]]  # the first ones
    row_count: int
    text_columns: list[str]  # empty if it is not clear which holds the reviews
    text_candidates: list[str]  # all that may hold them
    id_column: str | None
    date_column: str | None
    rating_column: str | None


def preview_file(path: FileName, layout: Layout | None = None, rows: int = 10) -> FilePreview:
    """The file's first rows, and a guess at what its columns hold."""
    (table,) = read_tables([Path(path).expanduser()], layout or Layout())
    dates, ratings = date_column(table), rating_column(table)
    texts = likely_text_columns(table, without=[dates] if len(table.columns) > 1 else [])
    return FilePreview(
        table.name,
        table.columns,
        [list(map(as_text, cells)) for _, cells in islice(table.rows(), rows)],
        sum(1 for _ in table.rows()),
        [table.columns[texts.chosen[0]]] if len(texts.chosen) == 1 else [],
        [table.columns[column] for column in texts.chosen + texts.others],
        *(None if column is None else table.columns[column] for column in (id_column(table), dates, ratings)),
    )
