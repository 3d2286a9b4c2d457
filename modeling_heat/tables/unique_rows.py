"""One pass over the rows of the user's files, which counts them and leaves out repeated reviews."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

from ..errors import HeatError
from .cells import as_text
from .readable import text_of, texts_in
from .repair import kept_part
from .repeats import Repeats, RowIdentity
from .table import Row, Table


class SourceFile(NamedTuple):
    name: str
    rows: int  # without those that repeat an earlier one


class UniqueRows:
    """`table` is `whole` without its repeats. `whole` is the only one of `parts`, or all of them joined."""

    def __init__(
        self,
        whole: Table,
        parts: Sequence[Table],
        text_columns: list[int],
        id_column: int | None,
        day_of: Callable[[list[Any]], Hashable] | None,
    ) -> None:
        self._whole, self._text_columns, self._id_column, self._day_of = whole, text_columns, id_column, day_of
        self.files: list[SourceFile] = []
        self.blank_rows = self.translated = start = 0
        repeats, left_out = Repeats(), set[int]()
        by_file = groupby(whole.rows(), lambda row: len(parts) > 1 and row[1][-1])
        for part, (_, rows) in zip(parts, by_file, strict=True):
            identities = self._identities(part, rows)
            copies = repeats.find(part.name, part.digest, identities)
            left_out |= {start + position for position in copies}
            start += len(identities)
            self.files.append(SourceFile(part.name, len(identities) - len(copies)))

        def kept() -> Iterator[Row]:
            return (row for position, row in enumerate(whole.rows()) if position not in left_out)

        self.table = replace(whole, rows=kept, warnings=whole.warnings + repeats.warnings)
        self.repeats = len(left_out)

    def _identities(self, part: Table, rows: Iterable[Row]) -> list[RowIdentity]:
        """Of one file's rows. A file in which nothing can be judged is refused."""
        identities, numbers, has_text = [], [], False
        for number, cells in rows:
            texts = texts_in(cells, self._text_columns)
            own_id = None if self._id_column is None else as_text(cells[self._id_column]).strip() or None
            day = self._day_of(cells) if self._day_of else None
            identities.append(RowIdentity.of(own_id, " ".join(texts), day, map(str, cells)))
            numbers.append(number)
            has_text = has_text or bool(texts)
            self.translated += any(map(kept_part, texts))
        if not has_text:
            names = ", ".join(repr(self._whole.columns[column]) for column in self._text_columns)
            raise HeatError(
                f"No row of {part.name} can be judged: in {names}, {text_of(cells[self._text_columns[0]]).note}.",
                flags=f"Give --text_column with one of: {', '.join(part.columns)}.",
            )
        self.blank_rows += max(0, numbers[-1] - numbers[0] + 1 - len(numbers) - part.repeated_headers)
        return identities
