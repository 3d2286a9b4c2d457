"""Readers of `written/` and `named/`. `README.md` beside them gives their layout."""

import re
from collections.abc import Iterator
from pathlib import Path

from modeling_heat.data.open_corpora import Fetch, detokenize, unlabelled_dmaste_lines

from .texts import OVERALL, Domain, Range, Remark, Text

FOLDER = Path(__file__).parent
_LABELS = {"+": "positive", "-": "negative", "0": "neutral"}
_TAG = re.compile(r"<([-+0~x]) ?([^<>]*)> ?")
_MARK = re.compile(r"\[([^\]]+)\]|\{([^}]+)\}|([^\[{]+)")
_TOKENISED_SENTENCE_END = re.compile(r"(?<=[.!?]) (?=[^.!?)\"'])")


def _names(header: str) -> list[str]:
    return [name.strip() for name in header.removeprefix("@").split(";")]


def read_line(line: str, aspect: str) -> Text:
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
            aspects = tuple(OVERALL if name == "none" else name for name in _names(names))
            place = (start, len(text.rstrip()))
            remarks.append(Remark(aspects, _LABELS[part_sign], place, tuple(terms), tuple(phrases)))
    text = text.rstrip()
    return Text(text, tuple(remarks), tuple(absent), ((0, len(text)),) if sign == "~" else (), complete=True)


def written() -> Iterator[Domain]:
    for path in sorted((FOLDER / "written").glob("*.txt")):
        aspects, texts, aspect = {}, [], ""
        for line in path.read_text(encoding="utf-8").splitlines():
            if not line.startswith("@"):
                texts.append(read_line(line, aspect))
            elif (aspect := _names(line)[0]) not in ("none", "mixed"):
                aspects[aspect] = _names(line)
        yield Domain("written", path.stem, aspects, texts)


def _named_review(tokenised: str, cells: list[str]) -> Text:
    text, remarks = "", []
    for sentence, cell in zip(_TOKENISED_SENTENCE_END.split(tokenised), cells, strict=True):
        start = len(text)
        text += detokenize(sentence.split())[0] + " "
        for verdict in [] if cell == "." else cell.split(", "):
            remarks.append(Remark((verdict[1:] or OVERALL,), _LABELS[verdict[0]], (start, len(text) - 1)))
    return Text(text.rstrip(), tuple(remarks), unmarked=((0, len(text)),), complete=True)


def named(fetch: Fetch) -> Iterator[Domain]:
    for path in sorted((FOLDER / "named").glob("*.txt")):
        reviews, aspects, texts = unlabelled_dmaste_lines(fetch, path.stem), {}, []
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("@"):
                aspects[_names(line)[0]] = _names(line)
            else:
                number, _, cells = line.partition(" ")
                texts.append(_named_review(reviews[int(number)], cells.split(" | ")))
        yield Domain("named", path.stem, aspects, texts)
