"""Readers of this project's model-written data. `README.md` beside them gives the files' layout."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from modeling_heat.data.marked import MarkedText, Range, Remark

from .domains import KINDS, LABELS, OVERALL, Domain
from .real_text import text_hash

FOLDER = Path(__file__).parent
_TAG = re.compile(r"<([-+?0~x]) ?([^<>]*)> ?")
_MARK = re.compile(r"\[([^\]]+)\]|\{([^}]+)\}|([^\[{]+)")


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


@cache
def _written_gists() -> dict[str, tuple[str, str]]:
    rows = (line.split("\t") for line in (FOLDER / "gists.tsv").read_text(encoding="utf-8").splitlines())
    return {key: (name, gist) for key, name, gist in rows}


def _with_gists(text: MarkedText) -> MarkedText:
    remarks = []
    for remark in text.remarks:
        name, gist = _written_gists().get(text_hash(text.text[slice(*remark.place)]), ("", ""))
        remarks.append(remark._replace(name=name, gist=gist))
    return text._replace(remarks=tuple(remarks))


def written(source: str = "written") -> Iterator[Domain]:
    """The files of `written/`, `contrasts/` or `native/`. In the last two, each part of a line is a statement."""
    for path in sorted((FOLDER / source).glob("*.txt")):
        aspects, texts, aspect = {}, [], ""
        for line in path.read_text(encoding="utf-8").splitlines():
            if not line.startswith("@"):
                texts.append(_with_gists(read_line(line, aspect, source != "written")))
            elif (aspect := header_names(line)[0]) not in ("none", "mixed"):
                aspects[aspect] = header_names(line)
        yield Domain(source, path.stem, aspects, texts)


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
