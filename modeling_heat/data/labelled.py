"""A user's labelled table, long or wide, as examples."""

import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import HeatError
from ..names import aspect_key
from ..questions import MAX_ASPECTS, MAX_CHARACTERS
from ..tables.headers import is_blank
from ..tables.reading import Table, from_records, read_table
from .examples import POLARITIES, Example, LabelledData, Span, opinion, split_off, text_key
from .semeval import read_examples

VALIDATION_SHARE = 0.15
MAX_LABELS = 20
_SPELLINGS = {"pos": "positive", "neg": "negative", "neu": "neutral", "neut": "neutral"}
_NOT_MENTIONED = {"none", "n/a", "na", "null", "nan", "-", "not mentioned", "absent"}
_ASPECT_NAMES = ("aspect", "category", "aspect category", "topic", "span")
_LABEL_NAMES = ("label", "polarity", "sentiment")
_TERM_NAMES = ("term", "target", "aspect term")


@dataclass(frozen=True)
class TableOptions:
    """How to read a labelled table where it does not say so itself."""

    text_column: str | None = None
    aspects: Sequence[str] | None = None  # of a wide table: the columns that are aspects
    labels: Sequence[str] | None = None
    partial_labels: bool = False  # an aspect that is not listed for a text is unknown, not "not mentioned"
    encoding: str | None = None
    sheet: str | None = None


class Cell(NamedTuple):
    """One statement of the table. Without an aspect, it only says that the text exists."""

    where: str
    text: str
    aspect: str | None = None
    label: str | None = None  # None: not mentioned
    term: str | None = None
    occurrence: int = 0


def normal_label(cell: Any) -> str:
    """`Positive`, `POS` and ` positive ` are all `positive`; 4.0 is `4`."""
    label = re.sub(r"^(-?\d+)\.0+$", r"\1", " ".join(unicodedata.normalize("NFKC", str(cell)).lower().split()))
    return _SPELLINGS.get(label, label)


def _text(table: Table, number: int, cells: list[Any], column: int, stated: bool) -> str | None:
    where = f"{table.name}, row {number}, column {table.columns[column]!r}"
    if is_blank(cells[column]):
        if stated:
            raise HeatError(f"{where} is empty, but the row has a label. Fill in the text, or remove the row.")
        return None
    if len(text := str(cells[column])) > MAX_CHARACTERS:
        raise HeatError(f"{where} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}. Split it.")
    return text


def _long(table: Table, text_column: int, aspect_column: int, label_column: int) -> Iterator[Cell]:
    term_column, ordinal_column = table.find(*_TERM_NAMES), table.find("ordinal")
    if table.find("span") == aspect_column:  # SetFit's layout, in which the aspect is a term
        term_column = aspect_column
    for number, cells in table.rows():
        aspect, label = cells[aspect_column], cells[label_column]
        if (text := _text(table, number, cells, text_column, not (is_blank(aspect) and is_blank(label)))) is None:
            continue
        where = f"{table.name}, row {number}, column {table.columns[label_column]!r}"
        absent = is_blank(label) or normal_label(label) in _NOT_MENTIONED
        if not aspect_key("" if is_blank(aspect) else str(aspect)):
            if not absent:
                raise HeatError(f"{where} has a label, but {table.columns[aspect_column]!r} is empty. Name the aspect.")
            yield Cell(where, text)
        elif is_blank(label):
            raise HeatError(f"{where} is empty. Give a label for {aspect!r}, or 'none' if it is not mentioned.")
        else:
            term = None if term_column is None or is_blank(cells[term_column]) else str(cells[term_column]).strip()
            ordinal = str(cells[ordinal_column]) if ordinal_column is not None else ""
            occurrence = int(ordinal) if ordinal.isdecimal() else 0
            yield Cell(where, text, str(aspect), None if absent else normal_label(label), term, occurrence)


def _aspect_columns(table: Table, text_column: int, options: TableOptions) -> list[int]:
    """The columns of a wide table that hold labels."""
    if options.aspects:
        return [table.column(name) for name in options.aspects]
    counts: list[Counter[str]] = [Counter() for _ in table.columns]
    for _, cells in table.rows():
        for count, cell in zip(counts, cells, strict=True):
            if not is_blank(cell) and normal_label(cell) not in _NOT_MENTIONED:
                count[normal_label(cell)] += 1
    others = [index for index, count in enumerate(counts) if index != text_column and count]
    labels = set(map(normal_label, options.labels or POLARITIES))
    chosen = [index for index in others if labels & set(counts[index])]
    if not chosen and not options.labels:  # the user's own labels show as the same few words in several columns
        few = [index for index in others if len(counts[index]) <= MAX_LABELS and any(map(str.isalpha, counts[index]))]
        chosen = [one for one in few if any(set(counts[one]) & set(counts[two]) for two in few if two != one)]
    if not chosen or (len(chosen) == 1 and not options.labels and table.find(*_LABEL_NAMES) == chosen[0]):
        raise HeatError(
            f"{table.name} has the columns {', '.join(table.columns)}. Expected text, aspect and label; "
            "or text and a column of labels for each aspect, which --aspects can name."
        )
    if unused := [table.columns[index] for index in others if index not in chosen]:
        print(f"Columns not taken as aspects: {', '.join(unused)}. --aspects chooses others.", file=sys.stderr)
    return chosen


def _wide(table: Table, text_column: int, options: TableOptions) -> Iterator[Cell]:
    columns = _aspect_columns(table, text_column, options)
    for number, cells in table.rows():
        stated = [column for column in columns if not is_blank(cells[column])]
        if (text := _text(table, number, cells, text_column, bool(stated))) is not None:
            yield Cell(f"{table.name}, row {number}", text)
            for column in stated:
                name, label = table.columns[column], normal_label(cells[column])
                where = f"{table.name}, row {number}, column {name!r}"
                yield Cell(where, text, name, None if label in _NOT_MENTIONED else label)


def _check_labels(cells: list[Cell], wanted: Sequence[str] | None) -> None:
    counts = Counter(cell.label for cell in cells if cell.label)
    allowed = [normal_label(label) for label in wanted or ()]
    for label, where in {cell.label: cell.where for cell in reversed(cells) if cell.label}.items():
        if allowed and label not in allowed:
            raise HeatError(f"{where} has the unknown label {label!r}. Use one of {', '.join(allowed)}.")
        common = [other for other in counts if counts[other] > counts[label] or other in POLARITIES]
        near = get_close_matches(label, [other for other in common if other != label], 1, 0.85)
        if not allowed and near and label not in POLARITIES and counts[label] <= 2:
            raise HeatError(f"{where} has {label!r}. Correct it if it means {near[0]!r}, or list it in --labels.")
    if not allowed and len(counts) > MAX_LABELS:
        raise HeatError(
            f"{cells[0].where}: {len(counts)} different labels, over the limit of {MAX_LABELS}. Merge some."
        )


def _term_span(cell: Cell) -> list[Span] | None:
    if cell.term is None or cell.term == "NULL":
        return cell.term and []  # type: ignore[return-value]
    for pattern in (rf"(?<!\w){re.escape(cell.term)}(?!\w)", re.escape(cell.term)):
        if matches := list(re.finditer(pattern, cell.text, re.IGNORECASE)):
            match = matches[min(cell.occurrence, len(matches) - 1)]
            return [Span(start=match.start(), end=match.end())]
    raise HeatError(f"{cell.where}: the row's term {cell.term!r} is not in its text. Correct it, or leave it empty.")


def table_examples(table: Table, options: TableOptions) -> list[Example]:
    """One example for each distinct text."""
    aspect_column, label_column = table.find(*_ASPECT_NAMES), table.find(*_LABEL_NAMES)
    text_column = table.text_column(options.text_column)
    for warning in table.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    if aspect_column is None and label_column is not None:
        aspect_column = table.find(*_TERM_NAMES)
    if aspect_column is not None and label_column is not None and not options.aspects:
        cells = list(_long(table, text_column, aspect_column, label_column))
    else:
        cells = list(_wide(table, text_column, options))
    _check_labels(cells, options.labels)

    names: dict[str, str] = {}  # each aspect's first spelling
    stated: dict[str, dict[tuple[str, Any], Cell]] = {}
    examples: dict[str, Example] = {}
    for cell in cells:
        blank = Example(id=cell.where, group=text_key(cell.text), text=cell.text, opinions=[], absent=[])
        example = examples.setdefault(cell.text.strip(), blank)
        if cell.aspect is None:
            continue
        name = names.setdefault(aspect_key(cell.aspect), cell.aspect.strip().lower())
        terms = _term_span(cell._replace(text=example["text"])) if cell.label else None
        earlier = stated.setdefault(example["text"], {}).setdefault((name, str(terms)), cell)
        if earlier.label != cell.label:
            raise HeatError(
                f"{cell.where} says {cell.label or 'none'} for {name!r}, but {earlier.where} says "
                f"{earlier.label or 'none'} of the same text. Keep one of them, or give each its term."
            )
        same = [one for one in example["opinions"] if (one["aspect"], one["label"]) == (name, cell.label)]
        if cell.label is None:
            example["absent"].append(name)
        elif not same:
            example["opinions"].append(opinion(name, cell.label, terms=terms))
        elif terms and earlier is cell:
            same[0]["terms"] = (same[0]["terms"] or []) + terms

    for example in examples.values():
        mentioned = Counter(one["aspect"] for one in example["opinions"])
        for one in example["opinions"]:
            if mentioned[one["aspect"]] > 1 and one["terms"]:  # terms of one aspect that disagree
                one["span"], one["terms"] = one["terms"][0], None
        complete = not options.partial_labels and len(names) <= MAX_ASPECTS
        example["absent"] = sorted({*(names.values() if complete else example["absent"])} - set(mentioned))
    if len(names) > MAX_ASPECTS:
        print(f"With over {MAX_ASPECTS} aspects, none that a text does not list counts as absent.", file=sys.stderr)
    return list(examples.values())


def read_labelled(path: Path, options: TableOptions) -> list[Example]:
    if path.suffix.lower() == ".xml" and path.is_file():
        return read_examples(path)
    return table_examples(read_table(path, encoding=options.encoding, sheet=options.sheet), options)


def read_hub_dataset(name: str, options: TableOptions) -> dict[str, list[Example]]:
    """Each labelled split of a Hub dataset, or of a folder that `datasets` can load."""
    import datasets

    try:
        splits = datasets.load_dataset(name)
    except Exception as error:  # datasets raises many kinds, for the network, the name and the files
        raise HeatError(f"Could not load the dataset {name!r} ({error}). Check its name and the connection.") from error
    found = {}
    for split, dataset in splits.items():
        classes = {key: kind for key, kind in dataset.features.items() if isinstance(kind, datasets.ClassLabel)}
        records = [
            row | {key: kind.names[row[key]] if row[key] not in (None, -1) else None for key, kind in classes.items()}
            for row in dataset
        ]
        table = from_records(f"{name} ({split})", lambda records=records: enumerate(records, 1))  # type: ignore[misc]
        label = table.find(*_LABEL_NAMES)
        if label is None or not all(is_blank(cells[label]) for _, cells in table.rows()):  # some hide test labels
            found[str(split)] = table_examples(table, options)
    return found


def labelled_data(name: str, splits: dict[str, list[Example]], options: TableOptions) -> LabelledData:
    """Splits, with a validation split made if there is none, and the labels and aspects that they use."""
    train, validation = splits.get("train", []), splits.get("validation")
    if validation is None:
        train, validation = split_off(train, VALIDATION_SHARE)
    opinions = [one for examples in splits.values() for example in examples for one in example["opinions"]]
    found = {one["label"] for one in opinions if one["label"]}
    labels = list(dict.fromkeys(map(normal_label, options.labels))) if options.labels else sorted(found)
    if len(labels) < 2:
        raise HeatError(f"The data's only labels are {labels}. A model needs examples of at least two.")
    aspects = Counter(one["aspect"] for one in opinions if not one["span"])
    aspects.update({name: 0 for example in train + validation for name in example["absent"]})
    own = sorted(aspect for aspect, _ in aspects.most_common(MAX_ASPECTS))
    return LabelledData(name, train, validation, labels, own, splits.get("test", []))
