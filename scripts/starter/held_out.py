"""The texts that the starter is measured or tested on, and so must never learn from."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

from modeling_heat.data.corpora import CORPORA, OTHER_CORPORA, DataDir, fetcher, load_corpus
from modeling_heat.data.examples import text_key
from modeling_heat.data.semeval import read_xml
from modeling_heat.inference.passages import split_passages
from scripts.benchmarks.language_sets import SETS, load_set

from .real_text import csv_column, set_aside

TESTS = Path(__file__).parents[2] / "tests"
STOCK_PHRASE_WORDS = 4  # a sentence as short as "Easy to use." inside a longer text is nobody's own
NEAR_COPY = 0.6  # the share of two texts' words that both have


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in split_passages(text, True, len(text) + 1)]


def measured_texts(data_dir: DataDir) -> Iterator[str]:
    """All of SemEval, OATS, Mini-BAR, the transfer suite, the language sets and the files set aside.

    Also the validation and test splits of MAMS and DMASTE.
    """
    files = {
        (corpus.source, f"{corpus.folder}/{file}")
        for corpus in CORPORA.values()
        for file in (corpus.test, corpus.validation, None if corpus.source == "mams" else corpus.train)
        if file
    }
    for source, file in sorted(files):
        for review in read_xml(fetcher(source, data_dir)(file)):
            yield from (sentence.text for sentence in review.sentences)
    for name in ("dmaste", *(name for name in OTHER_CORPORA if name.startswith("transfer-"))):
        corpus = load_corpus(name, data_dir)
        yield from (example["text"] for example in corpus.validation + corpus.test)
    for name in ("problems", "requests", "kinds-en"):
        for half in ("dev", "test"):
            yield from csv_column("mini-bar", f"themes/{name}-{half}.csv", "data", data_dir)
    for name, half in product(SETS, ("dev", "test")):
        yield from (example["text"] for example in load_set(name, half, data_dir))
    for texts in set_aside(data_dir).values():
        yield from texts


def case_texts() -> Iterator[str]:
    """The small inputs that tests hold the starter to."""
    for file in ("cases.jsonl", "hard_cases.jsonl"):
        yield from (json.loads(line)["text"] for line in (TESTS / file).read_text(encoding="utf-8").splitlines())


def export_cells() -> Iterator[str]:
    for path in [*sorted((TESTS / "real_exports").glob("*.csv")), TESTS.with_name("examples") / "languages.csv"]:
        with path.open(encoding="utf-8", newline="") as file:
            yield from (cell for row in csv.reader(file) for cell in row if cell.strip())


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.casefold()))


class HeldOut:
    """A text is held out if it is one of `whole`, has a sentence in `parts`, or is a near-copy of one of `cases`.

    The first two compare casefolded letters and digits.
    """

    def __init__(self, whole: Iterable[str] = (), parts: Iterable[str] = (), cases: Iterable[str] = ()) -> None:
        self.whole, self.parts = set(map(text_key, whole)), set(map(text_key, parts))
        self.cases = list(map(_words, cases))

    @classmethod
    def collect(cls, data_dir: DataDir) -> "HeldOut":
        texts, cases = [*measured_texts(data_dir), *export_cells()], list(case_texts())
        parts = [part for text in texts for part in sentences(text) if len(part.split()) > STOCK_PHRASE_WORDS]
        return cls(texts + cases, parts + [part for text in cases for part in sentences(text)], cases)

    def __contains__(self, text: str) -> bool:
        if text_key(text) in self.whole or any(text_key(part) in self.parts for part in sentences(text)):
            return True
        words = _words(text)
        return any(len(words & case) >= NEAR_COPY * len(words | case) for case in self.cases if case)
