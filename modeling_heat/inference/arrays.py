"""Tokenized texts as flat arrays, and the index arithmetic that works on many of them at once."""

from typing import NamedTuple

import numpy as np

Range = tuple[int, int]


class Sentences(NamedTuple):
    """The S sentences of some passages. Each token of a passage belongs to exactly one of its sentences."""

    passage: np.ndarray  # (S,)
    bounds: np.ndarray  # (S, 2) characters of the text
    tokens: np.ndarray  # (S, 2) range of the passage's tokens


class Passages(NamedTuple):
    """R passages in reading order. A passage is encoded in one piece. `ids` and `offsets` concatenate their tokens."""

    owner: np.ndarray  # (R,) index of the text
    first: np.ndarray  # (R,) index of the passage's first token
    length: np.ndarray  # (R,) its number of tokens
    first_sentence: np.ndarray  # (R,)
    sentence_count: np.ndarray  # (R,)
    sentences: Sentences
    ids: np.ndarray  # (tokens,)
    offsets: np.ndarray  # (tokens, 2) characters of the text; empty for special tokens

    def token_range(self, passage: int, start: int, end: int) -> Range:
        """The passage's tokens that overlap the characters start:end; (0, 0) if there are none."""
        begins, ends = self.offsets[self.first[passage] : self.first[passage] + self.length[passage]].T
        inside = np.flatnonzero((begins < end) & (ends > start) & (ends > begins))
        return (int(inside[0]), int(inside[-1]) + 1) if len(inside) else (0, 0)


def ranges(first: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """first[0], first[0] + 1, ... (counts[0] of them), then the same for the others."""
    return np.repeat(first - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())


def range_sums(values: np.ndarray, first: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The sum of `values[first[i] : first[i] + counts[i]]` for each i. No count may be zero."""
    return np.add.reduceat(values[ranges(first, counts)], np.cumsum(counts) - counts) if len(first) else values[:0]
