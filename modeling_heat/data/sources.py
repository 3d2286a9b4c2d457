"""What a name on the command line stands for: a corpus, a labelled file or a Hub dataset."""

from pathlib import Path
from typing import Any

from ..errors import HeatError
from .corpora import drop_neutral, load_corpus
from .examples import Example, LabelledData
from .labelled import TableOptions, labelled_data, read_hub_dataset, read_labelled

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".json", ".jsonl", ".parquet", ".xml", ".ods", ".gz")


def _is_file(name: str) -> bool:
    return Path(name).is_file() or name.lower().endswith(_TABLE_SUFFIXES)


def _read_file(name: str, options: TableOptions, binary: bool) -> list[Example]:
    """A SemEval-format file is read as a corpus is, so `binary` holds for it too."""
    examples = read_labelled(Path(name), options)
    if binary and name.lower().endswith(".xml"):
        drop_neutral(examples)
    return examples


def load_training_data(
    name: str, validation_file: str | None, test_file: str | None, options: TableOptions, **corpus_options: Any
) -> LabelledData:
    """The data called `name`, with any splits that are given as files in place of its own."""
    files = {"validation": validation_file, "test": test_file}
    binary = corpus_options.get("binary", False)
    given = {split: _read_file(file, options, binary) for split, file in files.items() if file}
    if _is_file(name) and (given or not name.lower().endswith(".xml")):
        return labelled_data("own data", {"train": _read_file(name, options, binary), **given}, options)
    if "/" in name and not _is_file(name):
        local = Path(name).exists()
        data = labelled_data("own data" if local else name, read_hub_dataset(name, options) | given, options)
        data.corpora = [] if local else [name]
        return data
    if given:
        raise HeatError(f"{name} has its own splits. Leave out --validation_file and --test_file.")
    return load_corpus(name, **corpus_options)


def load_test_examples(name: str, split: str | None, options: TableOptions, **corpus_options: Any) -> list[Example]:
    """All of a file, or one split of a dataset."""
    if split is None or _is_file(name):
        return _read_file(name, options, corpus_options.get("binary", False))
    if not (examples := getattr(load_training_data(name, None, None, options, **corpus_options), split)):
        raise HeatError(f"{name} has no labelled {split} split. Choose another with --split.")
    return examples
