"""A user's labelled file, or a Hub dataset, as examples."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from ..errors import HeatError
from ..inference.names import aspect_key
from ..inference.questions import MAX_ASPECTS
from ..tables.cells import is_blank
from ..tables.formats.records import from_records
from ..tables.notices import tell
from ..tables.reading import open_text, read_table
from ..tables.snapshot import Snapshot
from ..tables.table import Table
from .annotations import Annotation, normal_label, term_spans
from .examples import POLARITIES, Example, LabelledData, opinion, split_off, text_key
from .layouts import LABEL_NAMES, MAX_LABELS, read_annotations
from .layouts import TableOptions as TableOptions
from .semeval import read_examples
from .tuples import read_tuples

VALIDATION_SHARE = 0.15


def _check_labels(annotations: list[Annotation], wanted: Sequence[str] | None) -> None:
    counts = Counter(annotation.label for annotation in annotations if annotation.label)
    allowed = [normal_label(label) for label in wanted or ()]
    first_places = {annotation.label: annotation.where for annotation in reversed(annotations) if annotation.label}
    for label, where in first_places.items():
        if allowed and label not in allowed:
            raise HeatError(
                f"{where} has the unknown label {label!r}. Use one of {', '.join(allowed)}; "
                "or, if it means not mentioned, give it to --absent_label."
            )
        common = [other for other in counts if counts[other] > counts[label] or other in POLARITIES]
        near = get_close_matches(label, [other for other in common if other != label], 1, 0.85)
        if not allowed and near and label not in POLARITIES and counts[label] <= 2:
            raise HeatError(f"{where} has {label!r}. Correct it if it means {near[0]!r}, or list it in --labels.")
    if not allowed and len(counts) > MAX_LABELS:
        raise HeatError(
            f"{annotations[0].where}: {len(counts)} different labels, over the limit of {MAX_LABELS}. Merge some."
        )


def table_examples(table: Table, options: TableOptions) -> list[Example]:
    """One example for each distinct text."""
    annotations = read_annotations(table, options)
    _check_labels(annotations, options.labels)
    names: dict[str, str] = {}  # each aspect's first spelling
    stated: dict[tuple[str, str, str], Annotation] = {}  # by text, aspect and term
    examples: dict[str, Example] = {}
    for annotation in annotations:
        text, label = annotation.text, annotation.label
        blank = Example(id=annotation.where, group=text_key(text), text=text, opinions=[], absent=[])
        example = examples.setdefault(text.strip(), blank)
        if annotation.aspect is None:
            continue
        spelling = unicodedata.normalize("NFKC", annotation.aspect).strip().lower()
        name = names.setdefault(aspect_key(spelling).removesuffix("."), spelling.removesuffix(".") or spelling)
        terms = term_spans(annotation._replace(text=example["text"])) if label else None
        earlier = stated.setdefault((example["text"], name, str(terms)), annotation)
        if earlier.label != label:
            raise HeatError(
                f"{annotation.where} says {label or 'none'} for {name!r}, but {earlier.where} says "
                f"{earlier.label or 'none'} of the same text. Keep one of them, or give each its term."
            )
        same = [said for said in example["opinions"] if (said["aspect"], said["label"]) == (name, label)]
        if label is None:
            example["absent"].append(name)
        elif not same:
            example["opinions"].append(opinion(name, label, terms=terms))
        elif terms and earlier is annotation:
            same[0]["terms"] = (same[0]["terms"] or []) + terms
    return _settled(list(examples.values()), list(names.values()), options)


def _settled(examples: list[Example], aspects: list[str], options: TableOptions) -> list[Example]:
    """The examples with the aspects that each leaves out, and with opinions that disagree tied to their terms."""
    complete = not options.partial_labels and len(aspects) <= MAX_ASPECTS
    for example in examples:
        labels: dict[str, set[str | None]] = {}
        for said in example["opinions"]:
            labels.setdefault(said["aspect"], set()).add(said["label"])
        for said in example["opinions"]:
            if len(labels[said["aspect"]]) > 1 and said["terms"]:
                said["span"], said["terms"] = said["terms"][0], None
        example["absent"] = sorted({*(aspects if complete else example["absent"])} - set(labels))
    if len(aspects) > MAX_ASPECTS:
        tell(f"With over {MAX_ASPECTS} aspects, none that a text does not list counts as absent.")
    return examples


def read_labelled(path: Path, options: TableOptions) -> list[Example]:
    if path.suffix.lower() == ".xml" and path.is_file():
        return read_examples(path)
    snapshot = Snapshot.of_file(path).unpacked()
    if (text := open_text(snapshot, options)) and (examples := read_tuples(text)):
        categories = {said["aspect"] for example in examples for said in example["opinions"] if not said["span"]}
        return _settled(examples, sorted(categories), options)
    return table_examples(read_table(snapshot, options), options)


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
        label = table.find(*LABEL_NAMES)
        if label is None or not all(is_blank(cells[label]) for _, cells in table.rows()):  # some hide test labels
            found[str(split)] = table_examples(table, options)
    return found


def labelled_data(name: str, splits: dict[str, list[Example]], options: TableOptions) -> LabelledData:
    """Splits, with a validation split made if there is none, and the labels and aspects that they use."""
    train, validation = splits.get("train", []), splits.get("validation")
    if validation is None:
        train, validation = split_off(train, VALIDATION_SHARE)
    opinions = [said for examples in splits.values() for example in examples for said in example["opinions"]]
    found = {said["label"] for said in opinions if said["label"]}
    labels = list(dict.fromkeys(map(normal_label, options.labels))) if options.labels else sorted(found)
    aspects = Counter(said["aspect"] for said in opinions if not said["span"])
    aspects.update({name: 0 for example in train + validation for name in example["absent"]})
    own = sorted(aspect for aspect, _ in aspects.most_common(MAX_ASPECTS))
    return LabelledData(name, train, validation, labels, own, splits.get("test", []))
