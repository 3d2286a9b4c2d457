"""Each token's tags to statements: the stretches of a review that say one thing."""

from typing import NamedTuple

import numpy as np

from ..language.words import CONJUNCTIONS
from .arrays import Passages, range_sums
from .backend import IS_GENERAL, KINDS, NO_STATEMENT, STARTS_STATEMENT
from .results import Statement
from .spans import Words, whole_words

_STARTS = 0.6  # the probability from which a word starts a new statement
_AT_THE_EDGE = 0.35  # a statement runs from the first to the last word that is inside one with this probability
_BEFORE_THE_NEXT = 0.8  # the same, for the word just before another statement of its sentence
_LEAST_SCORE = 0.55  # and is kept if its words are inside one with this probability on average
_GENERAL = 0.5
_CLOSING = frozenset('.!?…。！？؟।)"”')


class Decoded(NamedTuple):
    """S statements in reading order."""

    statements: list[Statement]
    owner: np.ndarray  # (S,) index of the text
    vectors: np.ndarray  # (S, V), each of length one


def decode_statements(words: Words, passages: Passages, tags: np.ndarray, token_vectors: np.ndarray) -> Decoded:
    """From the tags and vectors of all the passages' tokens, end to end.

    The text is cut where a sentence or a statement starts, and nowhere else. Each piece is then trimmed, and kept or
    dropped whole, so that a doubtful word in the middle never leaves two fragments.
    """
    first, end, sentence = whole_words(words, passages)
    inside = 1 - tags[:, NO_STATEMENT]
    starts, opens_sentence = tags[first, STARTS_STATEMENT] > _STARTS, np.diff(sentence, prepend=-1) != 0
    piece = np.cumsum(starts | opens_sentence)
    joins_two = np.append((starts & ~opens_sentence)[1:], False)[: len(first)]  # it may be an "and" or a "but"
    least = np.where(joins_two, _BEFORE_THE_NEXT, _AT_THE_EDGE)
    for word in np.flatnonzero(joins_two).tolist():
        if words.joined[words.start[first[word]] : words.end[end[word] - 1]].lower() in CONJUNCTIONS:
            least[word] = np.inf
    edges = np.flatnonzero(words.is_word[first] & (inside[first] > least))
    opening = edges[np.diff(piece[edges], prepend=-1) != 0]
    closing = edges[np.diff(piece[edges], append=-1) != 0]
    token, size = first[opening], end[closing] - first[opening]
    means = range_sums(tags, token, size) / size[:, None]

    kept = 1 - means[:, NO_STATEMENT] > _LEAST_SCORE
    token, size, means, sentence = token[kept], size[kept], means[kept], sentence[opening[kept]]
    vectors = range_sums(token_vectors, token, size)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    limits = passages.sentences.bounds[sentence, 1] + words.base[token]
    columns = (words.start[token], words.end[token + size - 1], limits, words.base[token], means)
    statements = [_statement(words.joined, *row) for row in zip(*(column.tolist() for column in columns), strict=True)]
    return Decoded(statements, passages.owner[passages.sentences.passage[sentence]], vectors)


def _statement(joined: str, start: int, end: int, limit: int, base: int, tags: list[float]) -> Statement:
    while end < limit and joined[end] in _CLOSING:
        end += 1
    kinds = dict(zip(KINDS, tags[NO_STATEMENT + 1 : STARTS_STATEMENT], strict=True))
    complaint = kinds["problem"] + kinds["request"]  # words that could be either are no less surely a complaint
    side = ("problem", "request") if complaint > kinds["praise"] else ("praise",)
    return {
        "text": joined[start:end],
        "start": start - base,
        "end": end - base,
        "kind": max(side, key=kinds.__getitem__),
        "general": tags[IS_GENERAL] > _GENERAL,
        "score": min(1.0, max(complaint, kinds["praise"])),
    }
