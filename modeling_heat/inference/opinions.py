"""Decodes token tags into opinions: a phrase, its polarity, and the term that it is about, if any."""

from typing import NamedTuple

import numpy as np

from .arrays import Passages, range_sums, ranges
from .backend import IN_OPINION, IN_TERM, STARTS_OPINION, STARTS_TERM
from .results import Opinion, Span
from .spans import Words, whole_words

_STARTS = 0.85  # the probability from which a word starts a new term or phrase
_FURTHER_LINK = 0.7  # the threshold for linking a phrase to any term other than its likeliest


class Cuts(NamedTuple):
    """The probabilities from which tags count. Both sets were chosen on DMASTE's validation split."""

    term: float
    phrase: float  # a phrase needs one word above this
    within_phrase: float  # and takes in the neighbours above this, so that a weak word does not break it in two
    only_link: float  # for linking a phrase to its likeliest term


CUTS, CUTS_WITHOUT_STATEMENTS = Cuts(0.3, 0.65, 0.45, 0.5), Cuts(0.4, 0.6, 0.6, 0.5)


class Marks(NamedTuple):
    """The opinion tagger's fields of `backend.Outputs`, concatenated over all the passages' tokens."""

    tags: np.ndarray
    polarities: np.ndarray
    term_keys: np.ndarray
    opinion_keys: np.ndarray


class _Runs(NamedTuple):
    """Runs of tagged words: terms, or opinion phrases."""

    first: np.ndarray  # index of each one's first token
    size: np.ndarray  # its number of tokens
    passage: np.ndarray
    spans: list[Span]

    def means(self, values: np.ndarray) -> np.ndarray:
        return range_sums(values, self.first, self.size) / self.size[:, None].astype(values.dtype)


class Extracted(NamedTuple):
    """O opinions in reading order. A phrase that is about two terms makes two."""

    opinions: list[Opinion]
    passage: np.ndarray  # (O,)
    phrase: np.ndarray  # (O, 2) the phrase's first token within its passage, and its number of tokens
    term: np.ndarray  # (O, 2) likewise; the phrase again where there is no term


def _phrases(
    words: Words, passages: Passages, inside: np.ndarray, starts: np.ndarray, least: float, peak: float
) -> _Runs:
    """Runs of whole words that are tagged `inside`, cut at a sentence's end and where a new one `starts`.

    Each word's probability is above `least`, and that of some word of the run above `peak`.
    """
    word_first, word_end, sentence = whole_words(words, passages)
    chosen = range_sums(inside, word_first, word_end - word_first) > least * (word_end - word_first)
    word_first, word_end, sentence = word_first[chosen], word_end[chosen], sentence[chosen]

    apart = np.append(True, word_first[1:] != word_end[:-1])[: len(word_first)]
    opens = apart | (starts[word_first] > _STARTS) | (np.diff(sentence, prepend=-1) != 0)
    run = np.cumsum(opens) - 1
    # Punctuation stays inside a phrase, but not at its edges unless there is nothing else, as in ":-(".
    is_word = words.is_word[word_first]
    wordless = (np.bincount(run, is_word) == 0) & (np.bincount(run) > 1)
    is_sure = range_sums(inside, word_first, word_end - word_first) > peak * (word_end - word_first)
    edge = (is_word | wordless[run]) & (np.bincount(run, is_sure) > 0)[run]
    run, word_first, word_end = run[edge], word_first[edge], word_end[edge]
    first, end = word_first[np.diff(run, prepend=-1) != 0], word_end[np.diff(run, append=-1) != 0]

    score = range_sums(inside, first, end - first) / (end - first)
    spans = words.spans(first, words.start[first], words.end[end - 1], score)
    return _Runs(first, end - first, np.searchsorted(passages.first, first, "right") - 1, spans)


def same_passage(passage: np.ndarray, sorted_passage: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All index pairs (i, j) for which `passage[i] == sorted_passage[j]`."""
    low, high = (np.searchsorted(sorted_passage, passage, side) for side in ("left", "right"))  # type: ignore[call-overload]
    return np.repeat(np.arange(len(passage)), high - low), ranges(low, high - low)


def decode_opinions(words: Words, passages: Passages, marks: Marks, labels: list[str], cuts: Cuts) -> Extracted:
    tags = marks.tags
    terms = _phrases(words, passages, tags[:, IN_TERM], tags[:, STARTS_TERM], cuts.term, cuts.term)
    phrases = _phrases(words, passages, tags[:, IN_OPINION], tags[:, STARTS_OPINION], cuts.within_phrase, cuts.phrase)
    polarities = phrases.means(marks.polarities)

    phrase, term = same_passage(phrases.passage, terms.passage)
    logits = (phrases.means(marks.opinion_keys)[phrase] * terms.means(marks.term_keys)[term]).sum(1)
    link = 0.5 + 0.5 * np.tanh(logits / 2)
    best = np.zeros(len(phrases.first), link.dtype)
    np.maximum.at(best, phrase, link)
    linked = (link > _FURTHER_LINK) | ((link == best[phrase]) & (link > cuts.only_link))

    alone = np.flatnonzero(best <= cuts.only_link)
    phrase, term = np.append(phrase[linked], alone), np.append(term[linked], np.full(len(alone), -1))
    order = np.argsort(phrase, kind="stable")
    phrase, term = phrase[order], term[order]
    columns = (phrase, term, polarities.argmax(1)[phrase], polarities.max(1)[phrase])
    opinions: list[Opinion] = [
        {
            "term": None if term_index < 0 else terms.spans[term_index],
            "opinion": phrases.spans[phrase_index],
            "label": labels[label],
            "score": score,
        }
        for phrase_index, term_index, label, score in zip(*(column.tolist() for column in columns), strict=True)
    ]

    def token_ranges(found: _Runs) -> np.ndarray:
        return np.stack([found.first - passages.first[found.passage], found.size], 1)

    phrase_tokens = token_ranges(phrases)[phrase]
    term_tokens = phrase_tokens.copy()
    term_tokens[term >= 0] = token_ranges(terms)[term[term >= 0]]
    return Extracted(opinions, phrases.passage[phrase], phrase_tokens, term_tokens)
