"""The research layouts that give a text a line, with positions of its tokens: ASTE's triples and ACOS's quadruples."""

import ast
import re
from collections.abc import Iterator
from itertools import islice

from ..errors import HeatError
from ..inference.names import aspect_key
from ..tables.formats.text import Text
from ..tables.notices import tell
from .annotations import normal_label
from .examples import POLARITIES, CharacterRange, Example, LabelledOpinion, opinion, text_key

_ASTE = re.compile(r"(?P<text>.*?)####\s*(?P<triples>\[.*?\])\s*(####.*)?")
_RANGE = r"(-?\d+),(-?\d+)"
_QUADRUPLE = re.compile(rf"{_RANGE} (\S+) ([012]) {_RANGE}")


class _Line:
    def __init__(self, where: str, text: str) -> None:
        self.where, self.text = where, text
        self.tokens = [match.span() for match in re.finditer(r"\S+", text)]

    def spans(self, first: int, last: int) -> list[CharacterRange]:
        """From one token to another, or nothing for -1."""
        if first == -1:
            return []
        if not 0 <= first <= last < len(self.tokens):
            raise HeatError(
                f"{self.where} points to tokens {first} to {last}, and its text has {len(self.tokens)}. "
                "Count from 0, with blanks between tokens."
            )
        return [CharacterRange(start=self.tokens[first][0], end=self.tokens[last][1])]

    def example(self, opinions: list[LabelledOpinion]) -> Example:
        return Example(id=self.where, group=text_key(self.text), text=self.text, opinions=opinions, absent=[])


def read_tuples(text: Text) -> list[Example] | None:
    """The examples of a file in either layout. None for any other file."""
    head = [line for _, line in islice(_lines(text), 20)]
    if head and _ASTE.fullmatch(head[0]) and not head[0].startswith('{"'):
        layout, examples = "ASTE triples", _aste(text)
    elif head and "\t" in head[0] and _QUADRUPLE.fullmatch(head[0].split("\t")[1].strip()):
        layout, examples = "ACOS quadruples", [_acos(where, line) for where, line in _lines(text)]
    else:
        return None
    tell(f"Reading {text.name}", [text.described(), f"Layout: {layout}."])
    return examples


def _lines(text: Text) -> Iterator[tuple[str, str]]:
    return (
        (f"{text.name}, line {number}", line.strip()) for number, line in enumerate(text.lines(), 1) if line.strip()
    )


def _triples(where: str, content: str) -> tuple[_Line, list[tuple[range, range, str]]]:
    fault = HeatError(f"{where} is not in ASTE's layout. Expected: A noisy room .####[([2], [1], 'NEG')]")
    if not (match := _ASTE.fullmatch(content)):
        raise fault
    try:
        return _Line(where, match["text"]), [
            (range(min(term), max(term)), range(min(words), max(words)), normal_label(label))
            for term, words, label in ast.literal_eval(match["triples"])
        ]
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError) as error:
        raise fault from error


def _aste(text: Text) -> list[Example]:
    examples, without_term = [], 0
    for where, content in _lines(text):
        (line, triples), opinions = _triples(where, content), []
        for term, words, label in triples:
            if label not in POLARITIES:
                raise HeatError(f"{where} has the label {label!r}. Use POS, NEG or NEU.")
            terms, evidence = line.spans(term.start, term.stop), line.spans(words.start, words.stop)
            without_term += not terms
            opinions += [opinion(line.text[span["start"] : span["end"]], label, span, None, evidence) for span in terms]
        examples.append(line.example(opinions))
    if without_term:
        tell(f"Warning: triples of {text.name} that have no term, and so no aspect, are left out: {without_term:,}.")
    return examples


def _acos(where: str, content: str) -> Example:
    text, *fields = content.split("\t")
    line, opinions = _Line(where, text), []
    for field in filter(None, map(str.strip, fields)):
        if not (match := _QUADRUPLE.fullmatch(field)):
            raise HeatError(f"{where} has {field[:40]!r}. Expected an ACOS quadruple such as 1,2 FOOD#QUALITY 2 3,4.")
        terms, evidence = (line.spans(int(match[start]), int(match[start + 1]) - 1) for start in (1, 5))
        opinions.append(opinion(aspect_key(match[3]), POLARITIES[int(match[4])], None, terms, evidence))
    return line.example(opinions)
