"""All that the starter learns from, free of the texts that it is measured on."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from modeling_heat.data.corpora import CORPORA, OTHER_CORPORA, DataDir, fetcher, load_corpus
from modeling_heat.data.examples import text_key
from modeling_heat.data.semeval import read_xml
from modeling_heat.passages import split_passages

from . import own_data, public_data
from .texts import Domain

CASES = Path(__file__).parents[2] / "tests" / "cases.jsonl"
CREDITED = ["cebab", "dmaste", "liu", "mams", "roast", "tsa-md", "written"]
STOCK_PHRASE_WORDS = 4  # a sentence as short as "Easy to use." inside a longer text is nobody's own


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in split_passages(text, True, len(text) + 1)]


def held_out_texts(data_dir: DataDir) -> Iterator[str]:
    """All of SemEval, OATS and the transfer suite, and the validation and test splits of MAMS and DMASTE."""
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


class HeldOut:
    """Compares casefolded letters and digits. A text is held out if it, or a sentence of it, is one of these."""

    def __init__(self, whole: Iterable[str], parts: Iterable[str]) -> None:
        self.whole, self.parts = set(whole), set(parts)

    @classmethod
    def collect(cls, data_dir: DataDir) -> "HeldOut":
        texts = list(held_out_texts(data_dir))
        cases = [json.loads(line)["text"] for line in CASES.read_text(encoding="utf-8").splitlines()]
        parts = [part for text in texts for part in sentences(text) if len(part.split()) > STOCK_PHRASE_WORDS]
        parts += [part for text in cases for part in sentences(text)]
        return cls(map(text_key, texts + cases), map(text_key, parts))

    def __contains__(self, text: str) -> bool:
        return text_key(text) in self.whole or any(text_key(part) in self.parts for part in sentences(text))


def gather(data_dir: DataDir) -> tuple[list[Domain], HeldOut]:
    held_out = HeldOut.collect(data_dir)
    domains = [
        *own_data.written(),
        *own_data.named(fetcher("dmaste", data_dir)),
        *public_data.public(data_dir),
    ]
    for domain in domains:
        distinct = {text.text: text for text in domain.texts}
        domain.texts[:] = [text for text in distinct.values() if text.text not in held_out]
    return domains, held_out
