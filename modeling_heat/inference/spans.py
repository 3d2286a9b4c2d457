"""Turns token scores into spans of whole words in the caller's strings, for many results at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..language.words import ALONE, APOSTROPHE, ATTACHED, BLANK, GLUED, JOINER, LETTER, character_kind
from .arrays import Passages
from .results import Span

_ASCII_KINDS = np.array([character_kind(code) for code in range(128)], np.int8)


class Words(NamedTuple):
    """The whole word around each token, as positions in `joined`, which is all the texts concatenated."""

    joined: str
    start: np.ndarray  # (tokens,)
    end: np.ndarray  # (tokens,)
    is_word: np.ndarray  # (tokens,) False for punctuation and special tokens
    base: np.ndarray  # (tokens,) where the token's text starts
    solid_before: np.ndarray  # (characters + 1,) count of characters that are not blanks or hyphens

    def spans(self, token: np.ndarray, start: np.ndarray, end: np.ndarray, score: np.ndarray) -> list[Span]:
        """Ranges of `joined`, as spans of the texts that hold each `token`."""
        joined, columns = self.joined, (start, end, self.base[token], score)
        return [
            {"text": joined[first:last], "start": first - base, "end": last - base, "score": value}
            for first, last, base, value in zip(*(column.tolist() for column in columns), strict=True)
        ]


def find_words(texts: Sequence[str], passages: Passages, splits_glued: bool = False) -> Words:
    """A word is a run of letters and digits, or one emoji, or one character of a script without spaces.

    With `splits_glued`, "coldStaff" is two words, as it is to the tokenizer of a model that reads statements.
    """
    joined = "\n".join(texts) + "\n"
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    kind = _ASCII_KINDS[np.minimum(codes, 127)]
    wide = np.flatnonzero(codes > 127)
    distinct, inverse = np.unique(codes[wide], return_inverse=True)
    kind[wide] = np.array([character_kind(code) for code in distinct.tolist()], np.int8)[inverse]

    attached = (kind == ATTACHED) & (np.roll(kind, 1) != BLANK)
    if attached.any():  # an accent or a joiner counts as the character that it follows
        kind = kind[np.maximum.accumulate(np.where(attached, 0, np.arange(len(kind))))]
    letter = kind == LETTER
    letter |= (kind == APOSTROPHE) & np.roll(letter, 1) & np.roll(letter, -1)
    continues = attached | (letter & np.roll(letter, 1)) | ((kind == ALONE) & (np.roll(codes, 1) == JOINER))
    if splits_glued:
        continues[[match.start() for match in GLUED.finditer(joined)]] = False
    edges = np.append(np.flatnonzero(~continues), len(codes))
    unit = np.cumsum(~continues) - 1

    sizes = np.array([len(text) + 1 for text in texts], np.int64)
    base = np.repeat((np.cumsum(sizes) - sizes)[passages.owner], passages.length)
    start, end = passages.offsets[:, 0] + base, passages.offsets[:, 1] + base
    wordy = np.append(0, np.cumsum(letter | (kind == ALONE), dtype=np.int32))
    is_word = wordy[end] > wordy[start]
    # Some tokenizers count the blank or the comma before a word into its token.
    inner = np.flatnonzero(np.diff(wordy))
    start[is_word], end[is_word] = inner[wordy[start[is_word]]], inner[wordy[end[is_word]] - 1] + 1
    solid = np.append(0, np.cumsum(kind != BLANK, dtype=np.int32))
    return Words(joined, edges[unit[start]], edges[unit[np.maximum(end - 1, 0)] + 1], is_word, base, solid)


def whole_words(words: Words, passages: Passages) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each word or punctuation mark in reading order: its first token, the token after its last, its sentence."""
    sentences = passages.sentences
    sentence = np.repeat(np.arange(len(sentences.passage)), sentences.tokens[:, 1] - sentences.tokens[:, 0])
    tokens = np.flatnonzero(passages.offsets[:, 1] > passages.offsets[:, 0])
    heads = np.flatnonzero(np.diff(words.start[tokens], prepend=-1) | np.diff(sentence[tokens], prepend=-1))
    tails = heads + np.diff(heads, append=len(tokens)) - 1
    return tokens[heads], tokens[tails] + 1, sentence[tokens[heads]]


def decode_spans(
    words: Words, row: np.ndarray, token: np.ndarray, score: np.ndarray, rows: int, shares: bool
) -> list[list[Span]]:
    """The spans of each of `rows` results. `row`, `token` and `score` are parallel, sorted by row and then token.

    With `shares`, scores are a softmax: they add up over a word, and words with at least half of the
    best word's share are chosen. Otherwise they are probabilities, and words above one half are chosen.
    Chosen words with only blanks or hyphens between them form one span.
    """
    spans: list[list[Span]] = [[] for _ in range(rows)]
    wanted = np.flatnonzero(words.is_word[token] & (score > (0 if shares else 0.5)))
    if not len(wanted):
        return spans
    row, token, score = row[wanted], token[wanted], score[wanted]
    start, end, combine = words.start[token], words.end[token], np.add if shares else np.maximum

    def merge(apart: np.ndarray) -> tuple[np.ndarray, ...]:
        heads = np.flatnonzero(np.append(True, apart | (row[1:] != row[:-1])))
        return row[heads], token[heads], start[heads], np.maximum.reduceat(end, heads), combine.reduceat(score, heads)

    row, token, start, end, score = merge(start[1:] >= end[:-1])
    if shares:
        best = np.zeros(rows, score.dtype)
        np.maximum.at(best, row, score)
        chosen = score >= best[row] / 2
        row, token, start, end, score = (values[chosen] for values in (row, token, start, end, score))
    row, token, start, end, score = merge(words.solid_before[start[1:]] > words.solid_before[end[:-1]])

    for index, span in zip(row.tolist(), words.spans(token, start, end, np.minimum(score, 1)), strict=True):
        spans[index].append(span)
    return spans
