"""A file's languages, and the model that they call for."""

from collections.abc import Sequence

from ..analysis.sampling import Reservoir
from ..language.detection import (
    SAMPLED_TEXTS,
    Shares,
    describe_shares,
    language_name,
    language_of,
    language_shares,
    notable,
)
from ..storage.choice import bundled_for
from ..storage.folders import ModelName
from ..tables.cells import is_blank
from ..tables.readable import texts_in
from ..tables.repair import Repaired
from ..tables.table import Table

LANGUAGE_COLUMN = "language"  # what the report compares by, where no column of the file is meant
UNCLEAR = "(unclear)"
_CHARACTERS = 200  # of each review, by which its language is told


class Languages:
    """`shares` are those of a sample of the table's texts."""

    def __init__(self, table: Table, text_columns: Sequence[int]) -> None:
        self._columns, sample = text_columns, Reservoir[list[object]](SAMPLED_TEXTS)
        for _, cells in table.rows():
            if not all(is_blank(cells[column]) for column in text_columns):
                sample.add(cells)
        self.shares: Shares = language_shares(map(self._start, sample.items()))
        self.bundled = bundled_for(self.shares)

    @property
    def are_mixed(self) -> bool:
        return self.bundled is not None and len(notable(self.shares)) > 1

    def name_of(self, cells: list[object]) -> str:
        """The language of one row."""
        code = language_of(self._start(cells), expected=notable(self.shares))
        return language_name(code) if code else UNCLEAR

    def describe_choice(self, named: ModelName) -> list[str]:
        """Which model reads the file and why, unless the user named one."""
        if named is not None:
            return []
        if self.shares:
            name = "multilingual" if self.bundled else "starter"
            return [f"Model: {name}, as the reviews are in {describe_shares(self.shares)} (--model)."]
        return ["Model: starter, as the reviews' language is unclear (--model)."]

    def _start(self, cells: list[object]) -> str:
        return " ".join(Repaired(text).text[:_CHARACTERS] for text in texts_in(cells, self._columns))
