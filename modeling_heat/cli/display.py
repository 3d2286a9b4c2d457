"""Results for a person at a terminal. Users' text is never read as markup or as control codes."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..errors import printable

LABEL_STYLES = {"positive": "bold blue", "negative": "bold dark_orange3"}
_FIGURES = {"accuracy": "accuracy", "macro_f1": "macro-F1", "detection_f1": "detection F1", "term_f1": "term F1"}


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str | Text]], numbers: bool = True) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(header):
        table.add_column(plain(name), justify="right" if index and numbers else "left", overflow="fold")
    for row in rows:
        table.add_row(*(plain(cell) if isinstance(cell, str) else cell for cell in row))
    Console().print(table)


def print_scores(scores: dict[str, dict[str, Any]]) -> None:
    """A row for each named set of scores, in percent."""
    shown = [figure for figure in _FIGURES if any(figure in one for one in scores.values())]
    rows = [
        [name, str(one["opinions"]), *(f"{100 * one[figure]:.1f}" if figure in one else "" for figure in shown)]
        for name, one in scores.items()
    ]
    print_table(["", "opinions", *(_FIGURES[figure] for figure in shown)], rows)
