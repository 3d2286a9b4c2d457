"""What `train` and `evaluate` are asked to read. None of it needs torch, so a mistake in a file shows at once."""

import os
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from ..errors import HeatError, InputTypeError
from ..inference.names import Aspect
from ..inference.questions import read_aspects
from ..storage.files import FileName
from .examples import Example, LabelledData
from .labelled import TableOptions
from .sources import load_test_examples, load_training_data

_OF_A_CORPUS = ("data_dir", "binary", "full_aspects")
READING_OPTIONS = (*(field.name for field in fields(TableOptions)), *_OF_A_CORPUS)


@dataclass(frozen=True)
class TrainingData:
    """Labelled data as it was read, with what the user said about it."""

    source: str
    data: LabelledData
    aspects: list[Aspect]  # those that the user named, with any hints
    has_chosen_labels: bool  # by `labels` or `binary`


@dataclass(frozen=True)
class DataRequest:
    table: TableOptions
    corpus: dict[str, Any]
    aspects: list[Aspect]

    @classmethod
    def of(cls, options: dict[str, Any]) -> "DataRequest":
        """From keyword arguments with the names in `READING_OPTIONS`."""
        if unknown := sorted(set(options) - set(READING_OPTIONS)):
            raise InputTypeError(f"Unknown option {unknown[0]!r}. The options are {', '.join(READING_OPTIONS)}.")
        asked = read_aspects([] if options.get("aspects") is None else options["aspects"])
        if asked.spans:
            raise HeatError("aspects holds a span. Give names, with any hints; a table's term column gives spans.")
        if isinstance(options.get("labels"), str):
            raise InputTypeError("labels is one string. Give a list, such as ['negative', 'positive'].")
        table = {name: value for name, value in options.items() if name not in _OF_A_CORPUS}
        corpus = {name: value for name, value in options.items() if name in _OF_A_CORPUS}
        table["aspects"] = asked.names or None
        return cls(TableOptions(**table), corpus, asked.aspects)

    def training_data(
        self, source: FileName, validation_file: FileName | None, test_file: FileName | None
    ) -> TrainingData:
        name = os.fspath(source)
        files = [None if file is None else os.fspath(file) for file in (validation_file, test_file)]
        data = load_training_data(name, files[0], files[1], self.table, **self.corpus)
        return TrainingData(name, data, self.aspects, bool(self.table.labels or self.corpus.get("binary")))

    def test_examples(self, source: FileName, split: str, binary: bool) -> list[Example]:
        corpus = self.corpus | {"binary": binary or bool(self.corpus.get("binary"))}
        may_have_splits = isinstance(source, str) or Path(source).is_dir()
        return load_test_examples(os.fspath(source), split if may_have_splits else None, self.table, **corpus)
