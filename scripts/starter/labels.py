"""Readers of this project's labels for real reviews. `README.md` beside them gives the files' layout."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from modeling_heat.data.marked import MarkedText, Range, Remark
from modeling_heat.data.open_corpora import Fetch, detokenize, unlabelled_dmaste_lines

from .domains import KINDS, LABELS, OVERALL, Domain
from .own_data import FOLDER, header_names
from .real_text import text_hash

_TOKENISED_SENTENCE_END = re.compile(r"(?<=[.!?]) (?=[^.!?)\"'])")


def _named_review(tokenised: str, cells: list[str]) -> MarkedText:
    text, remarks = "", []
    for sentence, cell in zip(_TOKENISED_SENTENCE_END.split(tokenised), cells, strict=True):
        start = len(text)
        text += detokenize(sentence.split())[0] + " "
        for verdict in [] if cell == "." else cell.split(", "):
            remarks.append(Remark((verdict[1:] or OVERALL,), LABELS[verdict[0]], (start, len(text) - 1)))
    return MarkedText(text.rstrip(), tuple(remarks), unmarked=((0, len(text)),), complete=True)


def named(fetch: Fetch) -> Iterator[Domain]:
    for path in sorted((FOLDER / "named").glob("*.txt")):
        reviews, aspects, texts = unlabelled_dmaste_lines(fetch, path.stem), {}, []
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("@"):
                aspects[header_names(line)[0]] = header_names(line)
            else:
                number, _, cells = line.partition(" ")
                texts.append(_named_review(reviews[int(number)], cells.split(" | ")))
        yield Domain("named", path.stem, aspects, texts)


def _rows(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def _statement(sign: str, place: Range, terms: Any, phrases: Any, keys: list[str], name: str, gist: str) -> Remark:
    general, marks = len(sign) == 2, (tuple(map(tuple, terms)), tuple(map(tuple, phrases)))
    aspects = (OVERALL,) if general else tuple(keys)
    return Remark(aspects, LABELS[sign[0]], (place[0], place[1]), *marks, KINDS.get(sign[0]), general, name, gist)


def _with_triples(text: MarkedText, triples: list[Any] | None) -> MarkedText:
    """Triples replace the statements' own marks. One inside a statement is about that statement's aspects."""
    if triples is None:
        return text._replace(unmarked=((0, len(text.text)),))
    remarks = [remark._replace(terms=(), phrases=()) for remark in text.remarks]
    for sign, (start, end), term in triples:
        around = (remark for remark in text.remarks if remark.place[0] < end and start < remark.place[1])
        said = next(around, Remark((), LABELS[sign], (start, end)))
        triple = said._replace(terms=(tuple(term),) if term else (), phrases=((start, end),), kind=None, gist="")
        if term and not said.place[0] <= term[0] < said.place[1]:  # the term's own sentence may judge nothing
            remarks += [triple._replace(terms=()), triple._replace(aspects=(), name="")]
        else:
            remarks.append(triple)
    return text._replace(remarks=tuple(remarks))


def labelled(pools: Mapping[str, list[str]]) -> Iterator[Domain]:
    """The reviews that are labelled in full. Their texts come from `pools`."""
    for path in sorted((FOLDER / "labelled").glob("*.jsonl")):
        aspects, *reviews = _rows(path)
        by_hash, texts = {text_hash(text): text for text in pools[path.stem]}, []
        for key, absent, statements in reviews:
            remarks = tuple(_statement(*statement) for statement in statements)
            texts.append(MarkedText(by_hash[key], remarks, tuple(absent), complete=True, has_statements=True))
        if (file := FOLDER / "triples" / path.name).is_file():
            triples = dict(_rows(file))
            texts = [_with_triples(text, triples.get(text_hash(text.text))) for text in texts]
        yield Domain("labelled", path.stem, aspects, texts)


def complaints(pools: Mapping[str, list[str]]) -> Iterator[Domain]:
    """Complaining sentences of further reviews, labelled with their statements alone."""
    for path in sorted((FOLDER / "complaints").glob("*.jsonl")):
        by_hash, texts = {text_hash(text): text for text in pools[path.stem]}, []
        for key, (start, end), statements in _rows(path):
            remarks = tuple(_statement(sign, place, (), (), [], name, gist) for sign, place, name, gist in statements)
            texts.append(MarkedText(by_hash[key][start:end], remarks, (), ((0, end - start),), has_statements=True))
        yield Domain("complaints", path.stem, {}, texts)
