"""Long text to passages that fit the model. Nothing is dropped but the blanks between them."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from .configuration_heat import HeatConfig
from .tokenization_heat import HeatTokenizer, encodable

_CHARACTERS_PER_TOKEN = 6  # only bounds the first cut; a window with too many tokens is halved

# Each match ends a sentence. A full stop does not after an initial or a two-letter title ("J.", "e.g.",
# "Dr."), and an ellipsis does not before a small letter.
_SENTENCE_END = re.compile(
    r"""(?=[.!?…。！？\n\r\u2028\u2029।؟])(?:
        [\n\r\u2028\u2029]
      | [。！？]+[”’」』）]*
      | [!?।؟]["'”’)\]]{0,3}(?=\s)
      | (?<!\.)(?<![\s.][A-Za-z])(?<!\b[A-Z][a-z])\.["'”’)\]]{0,3}(?=\s)
      | (?:(?<=\.)\.|…)(?=\s{1,3}[A-Z])
    )""",
    re.VERBOSE,
)
_BREAKS = (re.compile(r".*[,;:，；、]\s*", re.DOTALL), re.compile(r".*\s", re.DOTALL))


class Passages(NamedTuple):
    """R passages in reading order. Their tokens lie end to end in `ids` and `offsets`."""

    owner: np.ndarray  # (R,) index of the text
    bounds: np.ndarray  # (R, 2) characters of that text
    first: np.ndarray  # (R,) index of the passage's first token
    length: np.ndarray  # (R,) its number of tokens
    ids: np.ndarray  # (tokens,)
    offsets: np.ndarray  # (tokens, 2) characters of the text; empty for special tokens

    def token_range(self, passage: int, start: int, end: int) -> tuple[int, int]:
        """The passage's tokens that overlap the characters start:end; (0, 0) if there are none."""
        begins, ends = self.offsets[self.first[passage] : self.first[passage] + self.length[passage]].T
        inside = np.flatnonzero((begins < end) & (ends > start) & (ends > begins))
        return (int(inside[0]), int(inside[-1]) + 1) if len(inside) else (0, 0)


def split_passages(text: str, sentences: bool, window: int) -> list[tuple[int, int]]:
    """Character ranges of the text's sentences (or of all of it), each at most `window` long."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text)] if sentences else []
    ranges, start = [], 0
    for end in (*ends, len(text)):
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


def _trimmed(text: str, start: int, end: int) -> list[tuple[int, int]]:
    piece = text[start:end].lstrip()
    return [(end - len(piece), end - len(piece) + len(piece.rstrip()))] if piece else []


def encode_passages(texts: Sequence[str], tokenizer: HeatTokenizer, config: HeatConfig) -> Passages:
    """Split and tokenize texts.

    Only a model that detects mentions can tell which sentences speak of an aspect. Any other reads as
    much of a text at once as it can.
    """
    backend, limit, sentences = tokenizer.plain_backend(), config.max_passage_tokens, config.detects_mentions
    specials = backend.num_special_tokens_to_add(False)
    texts = [encodable(text) for text in texts]
    pending = [
        (owner, start, end)
        for owner, text in enumerate(texts)
        for start, end in split_passages(text, sentences, limit * _CHARACTERS_PER_TOKEN)
    ]
    found = []
    while pending:
        encodings = backend.encode_batch([texts[owner][start:end] for owner, start, end in pending])
        halves = []
        for (owner, start, end), encoding in zip(pending, encodings, strict=True):
            size = len(encoding)
            if size > limit and end - start > 1:
                cut = _break_before(texts[owner], start + (end - start) // 4, (start + end) // 2)
                halves += [(owner, *half) for half in _trimmed(texts[owner], start, cut)]
                halves += [(owner, *half) for half in _trimmed(texts[owner], cut, end)]
            elif size > specials:
                found.append((owner, start, end, size, encoding.ids, encoding.offsets))
        pending = halves
    found.sort()

    table = np.array([passage[:4] for passage in found], np.int64).reshape(-1, 4)
    length = table[:, 3]
    ids = np.fromiter(chain.from_iterable(passage[4] for passage in found), np.int64)
    offsets = np.fromiter(chain.from_iterable(chain.from_iterable(passage[5] for passage in found)), np.int64)
    offsets = offsets.reshape(-1, 2) + np.repeat(table[:, 1], length)[:, None]
    return Passages(table[:, 0], table[:, 1:3], np.cumsum(length) - length, length, ids, offsets)
