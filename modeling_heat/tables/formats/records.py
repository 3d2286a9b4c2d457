"""Files of named fields: JSON, JSON Lines and Parquet. Nested fields get dotted names."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from ...errors import HeatError
from ...language.words import word_count
from ..cells import is_code, unused_name
from ..names import is_common_name, names_text
from ..snapshot import Snapshot
from ..table import MAX_COLUMNS, Table
from .text import Text

MAX_JSON_BYTES = 200_000_000  # a JSON document is read whole; JSON Lines has no limit
_MAX_DEPTH = 20

Records = Callable[[], Iterable[tuple[int, Any]]]  # numbered; each call reads from the start


def from_records(name: str, records: Records) -> Table:
    """A table with every field that any record has. A bare value is a `text`."""

    def flat() -> Iterator[tuple[int, dict[str, Any]]]:
        for number, record in records():
            yield number, _flattened(record) if isinstance(record, dict) else {"text": record}

    filled: dict[str, bool] = {}
    for _, record in flat():
        for key, value in record.items():
            filled[key] = filled.get(key, False) or value is not None
        if len(filled) > MAX_COLUMNS:
            raise HeatError(f"{name} has over {MAX_COLUMNS:,} fields, which is the limit. Give a list of records.")
    parents = {key[:position] for key in filled for position, character in enumerate(key) if character == "."}
    columns = [key for key in filled if filled[key] or key not in parents]  # "reply": null, beside "reply.text"
    if not columns:
        raise HeatError(f"{name} is empty. Give a file with at least one text.")
    return Table(name, columns, lambda: ((number, [record.get(key) for key in columns]) for number, record in flat()))


def _flattened(record: dict[str, Any], depth: int = 0) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict) and depth < _MAX_DEPTH:
            for inner, cell in (_flattened(value, depth + 1) if value else {}).items():
                name = f"{key}.{inner}"
                flat[unused_name(name, [*record, *flat]) if name in record or name in flat else name] = cell
            if not value:
                flat[key] = None
        else:
            flat[key] = value
    return flat


def read_json(text: Text) -> Table:
    def parse(source: str, line: int | None = None) -> Any:
        try:
            return json.loads(source, strict=False)
        except (ValueError, RecursionError) as error:
            where = f"line {line or getattr(error, 'lineno', 1)}"
            raise HeatError(
                f"{text.name}, {where}, is not valid JSON ({getattr(error, 'msg', error)}). Correct it."
            ) from error

    def by_line() -> Iterator[tuple[int, Any]]:
        return ((number, parse(line, number)) for number, line in enumerate(text.lines(), 1) if line.strip())

    first, *second = (line.strip() for line in islice(filter(str.strip, text.lines()), 2))
    named_lines = text.snapshot.suffix in (".jsonl", ".ndjson") and first[0] != "[" and first != "{"
    if named_lines or (second and first.endswith(("}", '"')) and first.startswith(("{", '"'))):
        return from_records(text.name, by_line)
    if text.snapshot.size > MAX_JSON_BYTES:
        raise HeatError(f"{text.name} is over {MAX_JSON_BYTES // 10**6} MB, the limit for JSON. Save it as JSON Lines.")
    records, place = _records_in(text.name, parse("".join(text.lines())))
    table = from_records(text.name, lambda: enumerate(records, 1))
    if place:
        table.guesses.append(f"Records: {place}.")
    return table


def _records_in(name: str, document: Any) -> tuple[list[Any], str | None]:
    """A document's records, and where they were found if it is not simply a list of them."""
    if not isinstance(document, dict) or not document:
        return (document if isinstance(document, list) else [document]), None
    if (records := _from_columns(document)) is not None:
        return records, "saved column by column"
    if all(map(is_code, document)):
        return _with_keys(document), "one under each key"
    collections = dict(_collections_in(document))
    wordy = {path: items for path, items in collections.items() if any(map(_holds_prose, items))}
    if any(names_text(key) and isinstance(value, str) for key, value in document.items()):
        # It is a review itself, unless it is a product with its reviews.
        collections = wordy = {path: items for path, items in wordy.items() if names_text(path.rpartition(".")[2])}
    elif len(document) > 1 and _alike(document) and not wordy and not any(map(is_common_name, document)):
        return _with_keys(document), "one under each key"
    if len(candidates := wordy or collections) > 1:
        raise HeatError(
            f"{name} has several lists that could be the reviews: {', '.join(candidates)}. Save one list in a file."
        )
    for path, items in candidates.items():
        return items, f"those in {path!r}"
    return [document], "the whole file is one"


def _from_columns(document: dict[str, Any]) -> list[dict[str, Any]] | None:
    """The records of the forms that pandas saves: names and rows apart, or a list or a dict for each column."""
    values = list(document.values())
    if isinstance(document.get("columns"), list) and _rows_of(document.get("data"), len(document["columns"])):
        return [dict(zip(map(str, document["columns"]), row, strict=True)) for row in document["data"]]
    if len(values) > 1 and isinstance(values[0], list) and _rows_of(values, len(values[0])) and _plain(values):
        return [dict(zip(document, cells, strict=True)) for cells in zip(*values, strict=True)]
    if all(isinstance(value, dict) for value in values) and _plain([value.values() for value in values]):
        keys = dict.fromkeys(chain.from_iterable(values))
        by_row = all(map(is_code, keys)) or (len(values) > 1 and any(map(names_text, document)))
        if by_row and not any(isinstance(cell, list) for value in values for cell in value.values()):
            return [{column: document[column].get(key) for column in document} for key in keys]
    return None


def _alike(mapping: dict[str, Any]) -> bool:
    """Whether its values are all texts, or all records with a field in common."""
    values = list(mapping.values())
    if all(isinstance(value, dict) for value in values):
        return bool(set(values[0]).intersection(*values))
    return all(isinstance(value, str | None) for value in values)


def _with_keys(mapping: dict[str, Any]) -> list[dict[str, Any]]:
    records = [value if isinstance(value, dict) else {"text": value} for value in mapping.values()]
    id_name = unused_name("id", chain.from_iterable(records))
    return [{id_name: key, **record} for key, record in zip(mapping, records, strict=True)]


def _collections_in(document: dict[str, Any], parents: tuple[str, ...] = ()) -> Iterator[tuple[str, list[Any]]]:
    """The lists in it, and the dicts that are keyed by ids, with their dotted paths."""
    for key, value in document.items():
        if isinstance(value, list) and value:
            yield ".".join((*parents, key)), value
        elif isinstance(value, dict) and value and all(map(is_code, value)):
            yield ".".join((*parents, key)), _with_keys(value)
        elif isinstance(value, dict) and len(parents) < _MAX_DEPTH:
            yield from _collections_in(value, (*parents, key))


def _rows_of(rows: Any, width: int) -> bool:
    return isinstance(rows, list) and all(isinstance(row, list) and len(row) == width for row in rows)


def _plain(columns: Iterable[Iterable[Any]]) -> bool:
    """Whether these are columns of cells, and not lists of records that happen to be equally long."""
    return any(not isinstance(cell, dict) for cells in columns for cell in cells)


def _holds_prose(item: Any) -> bool:
    cells = _flattened(item).values() if isinstance(item, dict) else [item]
    return any(isinstance(cell, str) and word_count(cell) >= 3 for cell in cells)


def read_parquet(snapshot: Snapshot) -> Table:
    import pyarrow
    import pyarrow.parquet

    def flat(table: Any) -> Any:
        while any(map(pyarrow.types.is_struct, table.schema.types)):
            table = table.flatten()
        return table

    def tables() -> Iterator[Any]:
        """First an empty one, which has the columns even where there are no rows."""
        try:
            with pyarrow.parquet.ParquetFile(snapshot.open()) as file:
                yield flat(file.schema_arrow.empty_table())
                for batch in file.iter_batches(2048, use_threads=False):
                    yield flat(pyarrow.Table.from_batches([batch]))
        except (pyarrow.ArrowException, OSError) as error:
            raise HeatError(f"{snapshot.name} is not a readable Parquet file ({error}). Save it again.") from error

    def rows() -> Iterator[list[Any]]:
        for table in tables():
            yield from map(list, zip(*(column.to_pylist() for column in table.columns), strict=True))

    schema = next(tables()).schema
    return Table(snapshot.name, schema.names, lambda: enumerate(rows(), 1), schema.types)
