"""What a labelled table says, cell by cell, in each of its layouts: long, wide, lists in cells, `analyze`'s own."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ..errors import HeatError
from ..inference.names import aspect_key
from ..inference.questions import MAX_CHARACTERS
from ..tables.cells import is_blank, name_key, preview, unguarded
from ..tables.columns import describe_texts, text_columns
from ..tables.notices import tell
from ..tables.table import Layout, Row, Table
from .annotations import Annotation, normal_label
from .examples import POLARITIES

MAX_LABELS = 20
LABEL_NAMES = ("label", "polarity", "sentiment")
_ASPECT_NAMES = ("aspect", "category", "aspect category", "topic", "span")
_TERM_NAMES = ("term", "target", "aspect term")
_RESULT_NAMES = ("row", "score", "terms", "evidence", "note")  # what `analyze` writes beside aspect and label
_NOT_MENTIONED = {"none", "n/a", "na", "null", "nan", "-", "not mentioned", "absent"}


@dataclass(frozen=True)
class TableOptions(Layout):
    """How to read a labelled table where it does not say so itself."""

    text_column: str | Sequence[str] | None = None
    aspects: Sequence[str] | None = None  # of a wide table: the columns that are aspects
    labels: Sequence[str] | None = None
    partial_labels: bool = False  # an aspect that is not listed for a text is unknown, not "not mentioned"
    absent_labels: Sequence[str] | None = None  # the table's own ways to say "not mentioned"


def read_annotations(table: Table, options: TableOptions) -> list[Annotation]:
    """All that the table says. What was understood of it is shown first."""
    guarded = table.rows
    table = replace(table, rows=lambda: ((number, list(map(unguarded, cells))) for number, cells in guarded()))
    reader = _Reader(_with_lists_spread(table, options), options)
    try:
        return list(reader.annotations())
    finally:
        tell(f"Reading {table.name}", [*reader.table.guesses, *reader.guesses])
        for warning in table.warnings:
            tell(f"Warning: {warning}")


def _listed(cell: Any) -> list[dict[str, Any]] | None:
    """The opinions in a cell such as [{'term': 'bed', 'polarity': 'positive'}]. None for any other cell."""
    if isinstance(cell, str) and re.match(r"\s*\[\s*[{\]]", cell):
        with suppress(ValueError, SyntaxError, MemoryError, RecursionError):
            cell = ast.literal_eval(cell.strip())
    if isinstance(cell, list) and all(isinstance(item, dict) for item in cell):
        fields = [{name_key(str(key)): value for key, value in item.items()} for item in cell]
        return fields if all(not item.keys().isdisjoint(LABEL_NAMES) for item in fields) else None
    return None


def _with_lists_spread(table: Table, options: TableOptions) -> Table:
    """A table with a list of opinions in a cell as a long one. Any other table as it is."""
    if table.find(*LABEL_NAMES) is not None and table.find(*_ASPECT_NAMES) is not None:
        return table
    holders = {index for _, cells in table.rows() for index, cell in enumerate(cells) if _listed(cell)}
    if options.aspects and holders:
        holders &= set(map(table.column, options.aspects))
    if not holders:
        return table
    if len(holders) > 1:
        names = ", ".join(table.columns[index] for index in sorted(holders))
        raise HeatError(f"{table.name} has lists of opinions in the columns {names}. Give --aspects with one of them.")
    (holder,) = holders
    text_column = text_columns(table, options.text_column, without=[holder]).chosen[0]

    def field(item: dict[str, Any], names: Sequence[str]) -> Any:
        return next((item[key] for key in map(name_key, names) if key in item), None)

    def rows() -> Iterator[Row]:
        for number, cells in table.rows():
            items = [] if is_blank(cells[holder]) else _listed(cells[holder])
            if items is None:
                raise HeatError(
                    f"{table.name}, row {number}, column {table.columns[holder]!r} is no list of opinions. "
                    "Expected one such as [{'term': 'bed', 'polarity': 'positive'}]."
                )
            yield number, [cells[text_column], None, None, None]
            for item in items:
                aspect, term, label = (field(item, names) for names in (_ASPECT_NAMES, _TERM_NAMES, LABEL_NAMES))
                if aspect is not None or normal_label(label) not in _NOT_MENTIONED:  # else it stands for "no term"
                    yield number, [cells[text_column], term if aspect is None else aspect, label, term]

    guesses = [*table.guesses, f"Opinions: the lists in {table.columns[holder]!r} (--aspects)."]
    return Table(table.name, [table.columns[text_column], "aspect", "label", "term"], rows, guesses=guesses)


class _Reader:
    def __init__(self, table: Table, options: TableOptions) -> None:
        self.table, self.options = table, options
        self.guesses: list[str] = []
        self.absent = _NOT_MENTIONED - set(map(normal_label, options.labels or ()))
        if not options.labels and any("+" in map(str.strip, map(str, cells)) for _, cells in table.rows()):
            self.absent.remove("-")  # beside a plus, it is a minus
        self.absent |= set(map(normal_label, options.absent_labels or ()))

    def annotations(self) -> Iterator[Annotation]:
        table, named = self.table, self.options.aspects or ()
        aspect_column, label_column = table.find(*_ASPECT_NAMES), table.find(*LABEL_NAMES)
        if aspect_column is None and label_column is not None:
            aspect_column = table.find(*_TERM_NAMES)
        if aspect_column is None or label_column is None or (named and None not in map(table.find, named)):
            return self._wide()
        if sum(name in table.columns for name in _RESULT_NAMES) >= 2 and {"aspect", "label"} <= set(table.columns):
            return self._results(aspect_column, label_column)
        return self._long(aspect_column, label_column)

    def _where(self, number: int, column: int) -> str:
        return f"{self.table.name}, row {number}, column {self.table.columns[column]!r}"

    def _label(self, cell: Any) -> str | None:
        return None if is_blank(cell) or (label := normal_label(cell)) in self.absent else label

    def _text_column(self, without: Sequence[int | None]) -> int:
        texts = text_columns(self.table, self.options.text_column, without)
        if len(texts.chosen) > 1:
            raise HeatError("A label belongs to one text. Give --text_column once.")
        self.guesses += describe_texts(self.table, texts, "Give --text_column if the labels are of another.")
        first = next((cell for cell in self.table.cells(texts.chosen[0]) if not is_blank(cell)), "")
        self.guesses.append(f"First text: {preview(first)}")
        return texts.chosen[0]

    def _text(self, number: int, cells: list[Any], column: int, stated: bool) -> str | None:
        if is_blank(cells[column]):
            if stated:
                raise HeatError(
                    f"{self._where(number, column)} is empty, but the row has a label. "
                    "Fill in the text, or remove the row."
                )
            return None
        if len(text := str(cells[column])) > MAX_CHARACTERS:
            raise HeatError(
                f"{self._where(number, column)} has {len(text):,} characters; "
                f"the limit is {MAX_CHARACTERS:,}. Split it."
            )
        return text

    def _verdict(self, row: Row, text_column: int, aspect_column: int, label_column: int) -> Annotation | None:
        """What a row of a long table says, but for its term."""
        number, cells = row
        aspect, label, where = cells[aspect_column], cells[label_column], self._where(number, label_column)
        if (text := self._text(number, cells, text_column, not (is_blank(aspect) and is_blank(label)))) is None:
            return None
        if not aspect_key("" if is_blank(aspect) else str(aspect)):
            if self._label(label):
                empty = self.table.columns[aspect_column]
                raise HeatError(f"{where} has a label, but {empty!r} is empty. Name the aspect.")
            return Annotation(where, text)
        if is_blank(label):
            raise HeatError(f"{where} is empty. Give a label for {aspect!r}, or 'none' if it is not mentioned.")
        return Annotation(where, text, str(aspect), self._label(label))

    def _long(self, aspect_column: int, label_column: int) -> Iterator[Annotation]:
        table = self.table
        term_column, ordinal_column = table.find(*_TERM_NAMES), table.find("ordinal")
        if table.find("span") == aspect_column:  # SetFit's layout, in which the aspect is a term
            term_column = aspect_column
        text_column = self._text_column([aspect_column, label_column, term_column])
        for number, cells in table.rows():
            if annotation := self._verdict((number, cells), text_column, aspect_column, label_column):
                term, ordinal = (None if column is None else cells[column] for column in (term_column, ordinal_column))
                if not is_blank(ordinal) and not normal_label(ordinal).isdecimal():
                    raise HeatError(f"{table.name}, row {number}, has the ordinal {preview(ordinal)}. Count from 0.")
                yield annotation._replace(
                    term=None if is_blank(term) else str(term).strip(),
                    ordinal=None if is_blank(ordinal) else int(normal_label(ordinal)),
                )

    def _results(self, aspect_column: int, label_column: int) -> Iterator[Annotation]:
        """`analyze`'s output. Its terms are the model's guesses, which an analyst does not correct with the labels."""
        table = self.table
        ours = {name: table.columns.index(name) for name in (*_RESULT_NAMES, "text_column") if name in table.columns}
        rows = [
            row for row in table.rows() if "note" not in ours or is_blank(row[1][ours["note"]]) or row[1][label_column]
        ]
        self.guesses.append("Layout: the results of analyze. Each row's aspect and label are read; its terms are not.")
        if "text_column" in ours and not self.options.text_column:
            sources = self._named_sources(rows, ours["text_column"])
        else:
            others = [*ours.values(), aspect_column, label_column]
            judged = None if self.options.text_column else self._judged_column(rows, ours, others)
            sources = [[self._text_column(others) if judged is None else judged]] * len(rows)
        for row, columns in zip(rows, sources, strict=True):
            if len(columns) != 1 and not is_blank(row[1][aspect_column]):
                raise HeatError(f"{self._where(row[0], ours['text_column'])} is empty. Name the column of the text.")
            yield from filter(None, (self._verdict(row, column, aspect_column, label_column) for column in columns))

    def _named_sources(self, rows: list[Row], naming_column: int) -> list[list[int]]:
        """For each row, the column that it names. A row that names none is of a review in which nothing was found."""
        names = [None if is_blank(cells[naming_column]) else str(cells[naming_column]) for _, cells in rows]
        renamed = {name: f"input_{name}" for name in names if f"input_{name}" in self.table.columns}
        columns = {name: self.table.column(renamed.get(name, name)) for name in dict.fromkeys(names) if name}
        self.guesses.append(f"Text: {', '.join(map(repr, columns))}, as each row says.")
        return [[columns[name]] if name else list(columns.values()) for name in names]

    def _judged_column(self, rows: list[Row], ours: dict[str, int], without: list[int]) -> int | None:
        """The column that most of the terms and evidence were taken from."""
        hits: Counter[int] = Counter()
        for _, cells in rows:
            joined = [str(cells[ours[name]]) for name in ("terms", "evidence") if name in ours and cells[ours[name]]]
            pieces = [piece for cell in joined for piece in cell.split("; ")]
            holders = (index for index, cell in enumerate(cells) if index not in without and isinstance(cell, str))
            hits.update(index for index in holders if pieces and all(piece in cells[index] for piece in pieces))
        best = hits.most_common(2)
        if not best or (len(best) == 2 and best[0][1] == best[1][1]):
            return None
        self.guesses.append(f"Text: {self.table.columns[best[0][0]]!r}, which holds the evidence (--text_column).")
        return best[0][0]

    def _aspect_columns(self, text_column: int) -> list[int]:
        """The columns of a wide table that hold labels."""
        table, options = self.table, self.options
        if options.aspects:
            return [table.column(name) for name in options.aspects]
        values: list[set[str]] = [set() for _ in table.columns]
        for _, cells in table.rows():
            for seen, cell in zip(values, cells, strict=True):
                if not is_blank(cell):
                    seen.add(normal_label(cell))
        labels = [seen - self.absent for seen in values]
        others = [index for index, seen in enumerate(labels) if index != text_column and seen]
        known = set(map(normal_label, [*(options.labels or POLARITIES), *(options.absent_labels or ())]))
        chosen = [index for index in others if known & values[index]]
        if not chosen and not options.labels:  # the user's own labels show as the same few words in several columns
            few = [
                index for index in others if len(labels[index]) <= MAX_LABELS and any(map(str.isalpha, labels[index]))
            ]
            chosen = [index for index in few if any(labels[index] & labels[other] for other in few if other != index)]
        if not chosen or (len(chosen) == 1 and not options.labels and table.find(*LABEL_NAMES) == chosen[0]):
            raise HeatError(
                f"{table.name} has the columns {', '.join(table.columns)}. Expected text, aspect and label; or text "
                "and a column of labels for each aspect, which --aspects can name. If a code such as -2 means "
                "not mentioned, give it to --absent_label."
            )
        if unused := [table.columns[index] for index in others if index not in chosen]:
            self.guesses.append(f"Columns not taken as aspects: {', '.join(unused)}. --aspects chooses others.")
        return chosen

    def _wide(self) -> Iterator[Annotation]:
        text_column = self._text_column([self.table.find(name) for name in self.options.aspects or ()])
        columns, all_labelled = self._aspect_columns(text_column), True
        for number, cells in self.table.rows():
            stated = [column for column in columns if not is_blank(cells[column])]
            if (text := self._text(number, cells, text_column, bool(stated))) is not None:
                all_labelled = all_labelled and all(self._label(cells[column]) for column in columns)
                yield Annotation(f"{self.table.name}, row {number}", text)
                for column in stated:
                    aspect = self.table.columns[column]
                    yield Annotation(self._where(number, column), text, aspect, self._label(cells[column]))
        if all_labelled and len(columns) > 1:
            self.guesses.append("Every text has every aspect. If a label means not mentioned, give --absent_label.")
