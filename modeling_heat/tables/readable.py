"""The text in a cell that the model is to judge, or the reason why there is none."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..inference.questions import MAX_CHARACTERS
from .cells import is_blank

EMPTY = "the text is empty"


class Readable(NamedTuple):
    text: str
    note: str | None = None  # why there is no text to judge


def text_of(cell: Any) -> Readable:
    if is_blank(cell):
        return Readable("", EMPTY)
    if not isinstance(cell, str | int | float):
        return Readable("", "the cell is not text")
    if len(text := str(cell)) > MAX_CHARACTERS:
        return Readable("", f"the text is over {MAX_CHARACTERS:,} characters")
    return Readable(text)


def texts_in(cells: list[Any], columns: Sequence[int]) -> list[str]:
    """A row's texts, without the cells that hold none."""
    return [text for column in columns if (text := text_of(cells[column]).text)]
