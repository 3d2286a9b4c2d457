"""A user's file once it is read, and what the user may say about how to read it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ..errors import HeatError
from .cells import name_key

MAX_COLUMNS = 2_000
QUOTING = ("standard", "none")

Row = tuple[int, list[Any]]  # its number in the file, as a spreadsheet shows it, and its cells
Rows = Callable[[], Iterator[Row]]  # each call reads from the start


@dataclass(frozen=True, kw_only=True)
class Layout:
    """How to read a file. Each field is a flag that overrules a guess; None lets the reader guess."""

    encoding: str | None = None
    sheet: str | None = None
    delimiter: str | None = None  # one character, "tab" or "none"
    quoting: str | None = None  # one of QUOTING
    header_row: int | None = None  # 0: there is no header
    first_row: int | None = None  # the first that holds a review

    def __post_init__(self) -> None:
        delimiter = self.delimiter or "none"
        if delimiter not in ("tab", "\\t", "none") and (len(delimiter) > 1 or delimiter in '"\r\n'):
            raise HeatError(f"The delimiter {delimiter!r} cannot be used. Give one character, tab, or none.")
        if self.quoting not in (None, *QUOTING):
            raise HeatError(f"Unknown quoting {self.quoting!r}. Choose {' or '.join(QUOTING)}.")
        if (self.header_row or 0) < 0 or (self.first_row is not None and self.first_row <= (self.header_row or 0)):
            raise HeatError(
                "Rows count from 1, and the first review is below the header.",
                flags="Give a --first_row below --header_row, which is 0 for no header.",
            )

    def refuse(self, name: str, kind: str, *flags: str) -> None:
        """Stop if a flag was given that has no meaning for this kind of file."""
        for flag in flags:
            if getattr(self, flag) is not None:
                raise HeatError(
                    f"{name} is {kind}, which has no {flag.replace('_', ' ')}.",
                    flags=f"--{flag} does not apply: leave it out.",
                )


@dataclass
class Table:
    name: str
    columns: list[str]
    rows: Rows  # as wide as `columns`
    arrow_types: list[Any] | None = None  # where the file declares them
    encoding: str | None = None  # of a text file
    digest: str = ""  # of the bytes that `rows` reads
    header_width: int = 0  # the columns that the header names; others come from longer rows
    title_rows: int = 0  # filled rows above the header, which are skipped
    repeated_headers: int = 0  # copies of the header among the rows, as in exports pasted together; skipped too
    guesses: list[str] = field(default_factory=list)  # what was understood, each with the flag that overrules it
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

    def where(self, column: int) -> str:
        """The start of a message about a column."""
        return f"{self.name}, column {self.columns[column]!r},"

    def cells(self, column: int) -> Iterator[Any]:
        return (cells[column] for _, cells in self.rows())
