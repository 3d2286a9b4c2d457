"""Several tables as one: columns are matched by name, and a last column says which file each row is from."""

from collections.abc import Iterator, Sequence

from ..errors import HeatError
from .cells import name_key, unused_name
from .table import MAX_COLUMNS, Row, Table


def joined(tables: Sequence[Table]) -> Table:
    """The tables' names must differ. A column keeps its first spelling."""
    columns: list[str] = []
    places = [_placed(table.columns, columns) for table in tables]
    name = f"{', '.join(table.name for table in tables[:-1])} and {tables[-1].name}"
    if len(columns) > MAX_COLUMNS:
        raise HeatError(f"{name} have {len(columns):,} different columns; the limit is {MAX_COLUMNS:,}. Remove some.")

    def rows() -> Iterator[Row]:
        for table, own in zip(tables, places, strict=True):
            for number, cells in table.rows():
                by_place = dict(zip(own, cells, strict=True))
                yield number, [*map(by_place.get, range(len(columns))), table.name]

    whole = Table(name, [*columns, unused_name("file", columns)], rows)
    whole.title_rows = sum(table.title_rows for table in tables)
    for table, own in zip(tables, places, strict=True):
        whole.guesses += [f"{table.name}: {guess}" for guess in table.guesses]
        whole.warnings += table.warnings
        if missing := [repr(column) for place, column in enumerate(columns) if place not in own]:
            whole.warnings.append(f"{table.name} lacks {', '.join(missing)}. Its rows are empty there.")
    return whole


def _placed(names: list[str], columns: list[str]) -> list[int]:
    """The place of each name among `columns`, to which those that are new are added."""
    places: list[int] = []
    for name in names:
        exact = [place for place, column in enumerate(columns) if column == name]
        alike = [
            place
            for place, column in enumerate(columns)
            if name_key(name) and name_key(column) == name_key(name) and column not in names
        ]
        places.append(next((place for place in exact + alike if place not in places), len(columns)))
        if places[-1] == len(columns):
            columns.append(unused_name(name, columns))
    return places
