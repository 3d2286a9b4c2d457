"""Passages and their questions to batches of similar length."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .passages import Passages
from .questions import Asked

_PAIR_TOKENS = 1 << 17  # bounds memory when many aspects are asked


class Questions(NamedTuple):
    """The Q (text, aspect) questions of some texts, text by text."""

    first: np.ndarray  # (texts,) index of the text's first question
    counts: np.ndarray  # (texts,)
    aspect: np.ndarray  # (Q,) index into `names`
    is_span: np.ndarray  # (Q,)
    spans: dict[int, tuple[int, int]]  # by question
    names: list[str]


class Batch(NamedTuple):
    """B passages padded to T tokens, and the P pairs of a passage and a question."""

    input_ids: np.ndarray  # (B, T)
    mask: np.ndarray  # (B, T)
    row: np.ndarray  # (P,) index into B
    passage: np.ndarray  # (P,)
    question: np.ndarray  # (P,)
    spans: np.ndarray  # (P, 2) range of tokens


def list_questions(asked: Sequence[Asked]) -> Questions:
    names: dict[str, int] = {}
    indices: dict[int, list[int]] = {}  # most texts share one Asked
    aspect: list[int] = []
    spans = {}
    for one in asked:
        if id(one) not in indices:
            indices[id(one)] = [names.setdefault(name, len(names)) for name in one.names]
        for position, span in one.spans.items():
            spans[len(aspect) + position] = span
        aspect += indices[id(one)]
    count = np.array([len(one.names) for one in asked], np.int64)
    is_span = np.zeros(len(aspect), bool)
    is_span[list(spans)] = True
    return Questions(np.cumsum(count) - count, count, np.array(aspect, np.int64), is_span, spans, list(names))


def ranges(first: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """first[0], first[0] + 1, ... (counts[0] of them), then the same for the others."""
    return np.repeat(first - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())


def make_batch(passages: Passages, chosen: np.ndarray, questions: Questions, pad_token_id: int) -> Batch:
    """Pair each chosen passage with its text's questions; a span only with the passages that it lies in."""
    length, owner = passages.length[chosen], passages.owner[chosen]
    mask = np.arange(length.max()) < length[:, None]
    input_ids = np.full(mask.shape, pad_token_id, np.int64)
    input_ids[mask] = passages.ids[ranges(passages.first[chosen], length)]
    row = np.repeat(np.arange(len(chosen)), questions.counts[owner])
    question = ranges(questions.first[owner], questions.counts[owner])
    spans = np.stack([np.zeros_like(row), length[row]], 1)
    for pair in np.flatnonzero(questions.is_span[question]).tolist():
        spans[pair] = passages.token_range(chosen[row[pair]], *questions.spans[question[pair]])
    real = spans[:, 1] > 0
    return Batch(input_ids, mask, row[real], chosen[row[real]], question[real], spans[real])


def make_batches(
    passages: Passages, questions: Questions, pad_token_id: int, budget: int, max_rows: int | None
) -> Iterator[Batch]:
    """Batches of length-sorted passages, each within `budget` tokens, padding included."""
    budget = min(budget, _PAIR_TOKENS // max(1, len(questions.names), int(questions.counts.max())))
    order = np.argsort(-passages.length, kind="stable")
    lengths, start = passages.length[order], 0
    while start < len(order):
        rows = max(1, min(budget // int(lengths[start]), max_rows or budget))
        # Stopping at passages a quarter shorter costs a few more calls and saves their padding.
        rows = max(min(rows, 4), int(np.count_nonzero(lengths[start : start + rows] * 4 > lengths[start] * 3)))
        batch = make_batch(passages, order[start : start + rows], questions, pad_token_id)
        start += rows
        if len(batch.row):
            yield batch
