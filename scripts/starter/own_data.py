"""Readers of this project's own data. `README.md` beside them gives the files' layout."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from modeling_heat.data.marked import MarkedText, Range, Remark
from modeling_heat.data.open_corpora import Fetch, detokenize, unlabelled_dmaste_lines

from .domains import KINDS, LABELS, OVERALL, Domain
from .real_text import text_hash

FOLDER = Path(__file__).parent
_TAG = re.compile(r"<([-+?0~x]) ?([^<>]*)> ?")
_MARK = re.compile(r"\[([^\]]+)\]|\{([^}]+)\}|([^\[{]+)")
_TOKENISED_SENTENCE_END = re.compile(r"(?<=[.!?]) (?=[^.!?)\"'])")


def header_names(header: str) -> list[str]:
    return [name.strip() for name in header.removeprefix("@").split(";")]


def read_line(line: str, aspect: str, has_statements: bool = False) -> MarkedText:
    """A line of a written file, in the section of `aspect`."""
    sign, body = line[0], line[2:].replace("\\n", "\n")
    parts = _TAG.split(body)[1:] if sign == "*" else [sign, aspect, body]
    text, remarks, absent = "", [], []
    for part_sign, names, marked in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        start = len(text)
        terms: list[Range] = []
        phrases: list[Range] = []
        for term, phrase, plain in _MARK.findall(marked):
            if not plain:
                (terms if term else phrases).append((len(text), len(text) + len(term or phrase)))
            text += term or phrase or plain
        if part_sign == "x":
            absent.append(names.strip())
        elif part_sign != "~":
            aspects = tuple(OVERALL if name == "none" else name for name in header_names(names))
            place, kind = (start, len(text.rstrip())), KINDS.get(part_sign) if has_statements else None
            marks = tuple(terms), tuple(phrases)
            remarks.append(Remark(aspects, LABELS[part_sign], place, *marks, kind, general=aspects == (OVERALL,)))
    text = text.rstrip()
    unmarked = ((0, len(text)),) if sign == "~" else ()
    return MarkedText(text, tuple(remarks), tuple(absent), unmarked, complete=True, has_statements=has_statements)


def written(source: str = "written") -> Iterator[Domain]:
    """The files of `written/`, `contrasts/` or `native/`. In the last two, each part of a line is a statement."""
    for path in sorted((FOLDER / source).glob("*.txt")):
        aspects, texts, aspect = {}, [], ""
        for line in path.read_text(encoding="utf-8").splitlines():
            if not line.startswith("@"):
                texts.append(read_line(line, aspect, source != "written"))
            elif (aspect := header_names(line)[0]) not in ("none", "mixed"):
                aspects[aspect] = header_names(line)
        yield Domain(source, path.stem, aspects, texts)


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


def _statement(sign: str, place: Range, terms: Any, phrases: Any, keys: list[str], name: str, gist: str) -> Remark:
    general, marks = len(sign) == 2, (tuple(map(tuple, terms)), tuple(map(tuple, phrases)))
    aspects = (OVERALL,) if general else tuple(keys)
    return Remark(aspects, LABELS[sign[0]], (place[0], place[1]), *marks, KINDS.get(sign[0]), general, name, gist)


def labelled(pools: Mapping[str, list[str]]) -> Iterator[Domain]:
    """The model-labelled real reviews. Their texts come from `pools`."""
    for path in sorted((FOLDER / "labelled").glob("*.jsonl")):
        aspects, *reviews = map(json.loads, path.read_text(encoding="utf-8").splitlines())
        by_hash = {text_hash(text): text for text in pools[path.stem]}
        texts = [
            MarkedText(
                by_hash[key],
                tuple(_statement(*statement) for statement in statements),
                tuple(absent),
                # On Amazon's reviews the opinion tagger follows DMASTE's annotators, who mark words in their own way.
                unmarked=((0, len(by_hash[key])),) if path.stem == "goods" else (),
                complete=True,
                has_statements=True,
            )
            for key, absent, statements in reviews
        ]
        yield Domain("labelled", path.stem, aspects, texts)


def survey_lines(name: str) -> list[str]:
    return (FOLDER / "surveys" / f"{name}.txt").read_text(encoding="utf-8").splitlines()


@cache
def foreign_aspects() -> dict[str, list[str]]:
    """For each kind of product, those of the starter's default aspects that it does not have."""
    groups = (line.split(": ") for line in (FOLDER / "foreign_aspects.txt").read_text(encoding="utf-8").splitlines())
    return {product: names.split(", ") for names, products in groups for product in products.split()}


@cache
def related_aspects(sign: str) -> dict[str, set[str]]:
    """For each wide aspect, the narrower ones that it covers (`>`), or those that it overlaps with (`~`)."""
    related = defaultdict(set)
    for line in (FOLDER / "related_aspects.txt").read_text(encoding="utf-8").splitlines():
        wide, found, others = line.partition(f" {sign} ")
        for key in wide.split(", ") if found else ():
            related[key].update(others.split(", "))
    return dict(related)
