"""Splits long texts into passages that fit the model. Only the whitespace between passages is dropped."""

import re
import warnings
from collections.abc import Sequence
from itertools import chain

import numpy as np
from tokenizers import Tokenizer

from ..language.sentences import HEADING, sentence_ends
from .arrays import Passages, Range, Sentences
from .names import encodable
from .settings import ModelSettings

# Rough characters per token, used only for the first split. A passage that then has too many tokens is halved.
_SENTENCE_CHARACTERS, _CONTEXT_CHARACTERS = 6, 4
_HEADING_REACH = 2000  # how many characters back a passage looks for a heading
_OPENING_HEADING = re.compile(rf"(?:^|(?<=[.!?] ))[ \t]*({HEADING.pattern})", re.MULTILINE)
_BREAKS = (re.compile(r".*[,;:，；、]\s*", re.DOTALL), re.compile(r".*\s", re.DOTALL))


def split_passages(text: str, sentences: bool, window: int) -> list[Range]:
    """Character ranges of the text's sentences (or of all of it), each at most `window` long."""
    ranges, start = [], 0
    for end in (*(sentence_ends(text) if sentences else ()), len(text)):
        while start < end:
            cut = end if end - start <= window else _break_before(text, start + window // 2, start + window)
            ranges += _trimmed(text, start, cut)
            start = cut
    return ranges


def _break_before(text: str, earliest: int, latest: int) -> int:
    """The last clause end in that range, else the last blank, else `latest`."""
    for pattern in _BREAKS:
        if match := pattern.match(text, earliest, latest):
            return match.end()
    return latest


def _trimmed(text: str, start: int, end: int) -> list[Range]:
    piece = text[start:end].lstrip()
    return [(end - len(piece), end - len(piece) + len(piece.rstrip()))] if piece else []


def _grouped(text: str, sentences: list[Range], window: int) -> list[list[Range]]:
    """Group sentences into runs of up to `window` characters. A full run is cut before its last heading, if any."""
    groups: list[list[Range]] = [[]]
    for sentence in sentences:
        group = groups[-1]
        if group and sentence[1] - group[0][0] > window:
            headings = [index for index, bounds in enumerate([*group, sentence]) if HEADING.match(text, *bounds)]
            cut = max(headings, default=0) or len(group)
            groups[-1:] = [group[:cut], group[cut:]]
        groups[-1].append(sentence)
    return [group for group in groups if group]


def _governing_heading(text: str, start: int, longest: int) -> str:
    """The last heading before the passage at `start`, to repeat in front of it; empty if it opens with its own."""
    if not start or HEADING.match(text, start):
        return ""
    headings = _OPENING_HEADING.findall(text, max(0, start - _HEADING_REACH), start)
    return f"{headings[-1].strip()}\n" if headings and len(headings[-1]) <= longest else ""


def _heading_line(heading: str, tokenizer: Tokenizer, limit: int) -> str:
    """A caller's heading as it is put in front of a passage. It must leave half of the passage to the text."""
    if not (words := " ".join(encodable(heading).split())):
        return ""
    if len(tokenizer.encode(words)) > limit // 2:
        warnings.warn(f"The heading {words[:40]!r}... has over {limit // 2} tokens, and is not read.", stacklevel=2)
        return ""
    return f"{words}{':' * words[-1].isalnum()}\n"


def _halves(text: str, group: list[Range]) -> list[list[Range]]:
    if len(group) > 1:
        return [group[: len(group) // 2], group[len(group) // 2 :]]
    ((start, end),) = group
    cut = _break_before(text, start + (end - start) // 4, (start + end) // 2)
    return [[half] for half in _trimmed(text, start, cut) + _trimmed(text, cut, end)]


def encode_passages(
    texts: Sequence[str], tokenizer: Tokenizer, settings: ModelSettings, headings: Sequence[str] = ()
) -> Passages:
    """Split and tokenize texts.

    A model that detects mentions judges each sentence, encoded alone or, with `reads_context`, with its neighbours.
    Any other model cannot tell which sentences are about an aspect, so it treats as much text as fits as one sentence.

    A text may have one of the `headings`, such as the survey question that it answers. A model with `reads_context`
    reads it in front of each of the text's passages.
    """
    limit, specials = settings.max_passage_tokens, tokenizer.num_special_tokens_to_add(False)
    texts = [encodable(text) for text in texts]
    pending: list[tuple[int, list[Range]]] = []
    for owner, text in enumerate(texts):
        sentences = split_passages(text, settings.detects_mentions, limit * _SENTENCE_CHARACTERS)
        if settings.reads_context:
            pending += [(owner, group) for group in _grouped(text, sentences, limit * _CONTEXT_CHARACTERS)]
        else:
            pending += [(owner, [sentence]) for sentence in sentences]

    lines = {heading: _heading_line(heading, tokenizer, limit) for heading in set(headings)}

    def lead_of(owner: int, start: int) -> str:
        """What is read in front of a passage: a heading found in the text, or else the caller's."""
        return _governing_heading(texts[owner], start, limit // 3) or (lines[headings[owner]] if headings else "")

    found = []
    while pending:
        leads = [lead_of(owner, group[0][0]) if settings.reads_context else "" for owner, group in pending]
        pieces = (texts[owner][group[0][0] : group[-1][1]] for owner, group in pending)
        encodings = tokenizer.encode_batch([lead + piece for lead, piece in zip(leads, pieces, strict=True)])
        too_long = []
        for (owner, group), lead, encoding in zip(pending, leads, encodings, strict=True):
            size, offsets = len(encoding), encoding.offsets
            if lead:  # the heading's tokens get empty offsets, like special tokens
                offsets = [(max(0, start - len(lead)), max(0, end - len(lead))) for start, end in offsets]
            if size > limit and group[-1][1] - group[0][0] > 1:
                too_long += [(owner, half) for half in _halves(texts[owner], group)]
            elif size > specials and any(end for _, end in offsets):
                found.append((owner, group, encoding.ids, offsets))
        pending = too_long
    found.sort()
    return _as_arrays(*(zip(*found, strict=True) if found else ((),) * 4))


def _as_arrays(
    owners: Sequence[int], groups: Sequence[list[Range]], ids: Sequence[list[int]], offsets: Sequence[list[Range]]
) -> Passages:
    def ranges_of(lists: Sequence[list[Range]]) -> np.ndarray:
        return np.fromiter(chain.from_iterable(chain.from_iterable(lists)), np.int64).reshape(-1, 2)

    length, count = (np.fromiter(map(len, lists), np.int64) for lists in (ids, groups))
    bounds, passage = ranges_of(groups), np.repeat(np.arange(len(groups)), count)
    first_sentence = np.cumsum(count) - count
    first = np.cumsum(length) - length
    characters = ranges_of(offsets) + np.repeat(bounds[first_sentence, 0], length)[:, None]

    tokens = np.stack([np.zeros_like(passage), length[passage]], 1)
    for index in np.flatnonzero(count > 1).tolist():
        later = slice(first_sentence[index] + 1, first_sentence[index] + count[index])
        ends = np.maximum.accumulate(characters[first[index] : first[index] + length[index], 1])
        tokens[later, 0] = tokens[later.start - 1 : later.stop - 1, 1] = np.searchsorted(
            ends, bounds[later, 0], "right"
        )
    flat_ids = np.fromiter(chain.from_iterable(ids), np.int64)
    sentences = Sentences(passage, bounds, tokens)
    return Passages(np.array(owners, np.int64), first, length, first_sentence, count, sentences, flat_ids, characters)
