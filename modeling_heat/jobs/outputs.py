"""What each of a job's files holds."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..analysis.theme_index import ThemeIndex
from ..storage.folders import ModelName
from ..tables.aspects_file import aspects_file_text
from ..tables.table import Table
from .rows import JudgedRow, RowMaker
from .writers import XLSX_CELL_UNITS, check_fits, check_format, write_table


def check_formats(targets: Mapping[str, Path]) -> None:
    for role in targets.keys() & {"results", "opinions", "themes"}:
        check_format(targets[role])


def check_cells(targets: Mapping[str, Path], table: Table) -> None:
    for role in targets.keys() & {"results", "opinions"}:
        check_fits(targets[role], table)


@dataclass
class FileWriters:
    """It has a method for each of a request's `targets`, which writes that file to a given path."""

    table: Table
    maker: RowMaker
    rows: Callable[[], Iterator[tuple[list[Any], JudgedRow]]]
    tally: Any
    index: ThemeIndex
    discovered: list[Any]
    model: ModelName

    def results(self, path: Path) -> None:
        rows = (cells + ours for cells, row in self.rows() for ours in self.maker.results(row))
        write_table(path, self.table, self.maker.result_kinds, rows)

    def opinions(self, path: Path) -> None:
        rows = (cells + ours for cells, row in self.rows() for ours in self.maker.opinions(row))
        write_table(path, self.table, self.maker.opinion_kinds, rows)

    def themes(self, path: Path) -> None:
        from ..report.theme_table import theme_table

        longest_cell = XLSX_CELL_UNITS if path.suffix.lower() == ".xlsx" else None
        write_table(path, None, *theme_table(self.tally, longest_cell))

    def report(self, path: Path) -> None:
        from ..report.page import render_report  # only a page needs Jinja

        _write_text(path, render_report(self.tally, self.table.name, self.model))

    def summary(self, path: Path) -> None:
        from ..report.page import render_summary

        _write_text(path, render_summary(self.tally, self.table.name, self.model))

    def aspects(self, path: Path) -> None:
        _write_text(path, aspects_file_text(self.discovered))

    def saved_themes(self, path: Path) -> None:
        _write_text(path, json.dumps(self.index.to_json(), indent=1) + "\n")


def _write_text(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", errors="replace")
