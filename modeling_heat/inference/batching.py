"""Groups passages of similar length into batches, with the questions asked of them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .arrays import Passages, ranges
from .questions import Questions

_PAIR_TOKENS = 1 << 18  # the most pairs × tokens in a batch, which bounds memory when many aspects are asked


class Batch(NamedTuple):
    """B passages padded to T tokens, and the P pairs of a sentence and a question."""

    passages: np.ndarray  # (B,)
    input_ids: np.ndarray  # (B, T)
    mask: np.ndarray  # (B, T)
    row: np.ndarray  # (P,) index into B
    sentence: np.ndarray  # (P,)
    question: np.ndarray  # (P,)
    spans: np.ndarray  # (P, 2) range of tokens


def padded_ids(passages: Passages, chosen: np.ndarray, pad_token_id: int) -> tuple[np.ndarray, np.ndarray]:
    """The chosen passages' tokens (B, T), and the mask of those that are not padding."""
    length = passages.length[chosen]
    mask = np.arange(length.max()) < length[:, None]
    input_ids = np.full(mask.shape, pad_token_id, np.int64)
    input_ids[mask] = passages.ids[ranges(passages.first[chosen], length)]
    return input_ids, mask


def make_batch(passages: Passages, chosen: np.ndarray, questions: Questions, pad_token_id: int) -> Batch:
    """Pair each sentence with its text's questions. An aspect given as a span pairs only with sentences it overlaps."""
    input_ids, mask = padded_ids(passages, chosen, pad_token_id)
    sentences = ranges(passages.first_sentence[chosen], passages.sentence_count[chosen])
    rows = np.repeat(np.arange(len(chosen)), passages.sentence_count[chosen])
    owner = passages.owner[chosen[rows]]
    row, sentence = np.repeat(rows, questions.counts[owner]), np.repeat(sentences, questions.counts[owner])
    question = ranges(questions.first[owner], questions.counts[owner])
    spans = passages.sentences.tokens[sentence]
    for pair in np.flatnonzero(questions.is_span[question]).tolist():
        spans[pair] = np.clip(passages.token_range(chosen[row[pair]], *questions.spans[question[pair]]), *spans[pair])
    real = spans[:, 1] > spans[:, 0]
    return Batch(chosen, input_ids, mask, row[real], sentence[real], question[real], spans[real])


def make_batches(
    passages: Passages, questions: Questions, pad_token_id: int, budget: int, max_rows: int | None, padded: bool = True
) -> Iterator[Batch]:
    """Batches of length-sorted passages, each within `budget` tokens, padding included."""
    pairs = np.maximum(questions.counts[passages.owner] * passages.sentence_count, len(questions.aspects))
    order = np.argsort(-passages.length, kind="stable")
    lengths, start = passages.length[order], 0
    while start < len(order):
        length = int(lengths[start])
        pair_tokens = length * np.cumsum(pairs[order[start : start + min(budget // length, max_rows or budget)]])
        candidates = lengths[start : start + max(1, int(np.count_nonzero(pair_tokens <= _PAIR_TOKENS)))]
        if padded:  # end the batch at passages a quarter shorter than its first, to waste less on padding
            rows = max(min(len(candidates), 4), int(np.count_nonzero(candidates * 4 > candidates[0] * 3)))
        else:
            rows = int(np.count_nonzero(candidates == candidates[0]))
        yield make_batch(passages, order[start : start + rows], questions, pad_token_id)
        start += rows
