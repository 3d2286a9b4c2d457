"""One table, saved in the many ways that people save it."""

import json
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet

from ..support import write_csv

EXPORTS = Path(__file__).with_name("exports")
HEADER = ["id", "review", "branch"]
ROWS = [
    ["007", "The soup is great, but the waiter is awful.", "Nord"],
    ["008", 'The café\'s bread is lovely;\nthe bill is "poor".', "Süd"],
    ["009", "The staff is superb and the pasta is average.", ""],
]
GRID = [HEADER, *ROWS]
TITLED = [["Reviews, spring"], [], HEADER, ROWS[0], [], ["", "", ""], *ROWS[1:]]


def write_xlsx(path, grid):
    book = openpyxl.Workbook()
    for row in grid:
        book.active.append([cell or None for cell in row])
    book.save(path)


def records(grid):
    return [dict(zip(grid[0], row, strict=True)) for row in grid[1:]]


FORMATS = {
    "clean.csv": write_csv,
    "tabs.tsv": lambda path, grid: write_csv(path, grid, delimiter="\t"),
    "book.xlsx": write_xlsx,
    "array.json": lambda path, grid: path.write_text(json.dumps(records(grid), indent=1)),
    "lines.jsonl": lambda path, grid: path.write_text("\n".join(map(json.dumps, records(grid)))),
    "table.parquet": lambda path, grid: pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records(grid)), path),
}
FORMS = FORMATS | {
    "semicolons.csv": lambda path, grid: write_csv(path, grid, delimiter=";"),
    "bom.csv": lambda path, grid: write_csv(path, grid, encoding="utf-8-sig"),
    "utf16.csv": lambda path, grid: write_csv(path, grid, encoding="utf-16"),
    "windows.csv": lambda path, grid: write_csv(path, grid, encoding="cp1252"),
    "unicode-text.txt": lambda path, grid: write_csv(path, grid, encoding="utf-16", delimiter="\t"),
    "capitals.csv": lambda path, grid: write_csv(path, [[name.upper() for name in grid[0]], *grid[1:]]),
    "titled.csv": lambda path, _: write_csv(path, TITLED),
    "titled.xlsx": lambda path, _: write_xlsx(path, TITLED),
}
