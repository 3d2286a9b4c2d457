"""Estimates term labels for opinions that have none, using only the given examples."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from ..data.examples import CharacterRange, Example, LabelledOpinion

_WORD = re.compile(r"\w+")
_OTHER_POLARITY = 0.1  # the weight of a link between a term and an aspect whose polarities differ
_ROUNDS = 30
_DOUBT = 3  # smoothing: each word is counted in this many extra texts with no mention, so rare words are not cues
_LEAST_STRENGTH = 0.3


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _categories(example: Example) -> list[LabelledOpinion]:
    return [opinion for opinion in example["opinions"] if not opinion["span"]]


def _with_terms(example: Example, terms: dict[str, list[CharacterRange]]) -> Example:
    """The example with these terms for each aspect. Terms that it already has are kept."""
    opinions: list[LabelledOpinion] = [
        {**opinion, "terms": terms.get(opinion["aspect"])}
        if opinion["terms"] is None and not opinion["span"]
        else opinion
        for opinion in example["opinions"]
    ]
    return {**example, "opinions": opinions}


def link_terms(examples: Sequence[Example]) -> list[Example]:
    """Link each unlinked term to one of its text's aspects: the one that its words most often have in other texts.

    An aspect with the term's polarity is preferred. A term of unseen words goes to the aspect with the most terms.
    """
    term_counts: Counter[str] = Counter()
    word_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for example in examples:
        for opinion in _categories(example):
            for span in opinion["terms"] or []:
                term_counts[opinion["aspect"]] += 1
                for word in _words(example["text"][span["start"] : span["end"]]):
                    word_counts[word][opinion["aspect"]] += 1

    def fit(term: LabelledOpinion, category: LabelledOpinion) -> float:
        prior = (term_counts[category["aspect"]] + 1) / (term_counts.total() + 1)
        seen = [word_counts[word] for word in _words(term["aspect"])]
        share = sum((counts[category["aspect"]] + prior) / (counts.total() + 1) for counts in seen)
        return share * (1 if term["label"] == category["label"] else _OTHER_POLARITY)

    linked = []
    for example in examples:
        terms: dict[str, list[CharacterRange]] = {}
        if "unlinked_terms" in example and (categories := _categories(example)):
            terms = {category["aspect"]: [] for category in categories}
            for term in example["unlinked_terms"]:
                assert term["span"] is not None
                best = np.argmax([fit(term, category) for category in categories])
                terms[categories[best]["aspect"]].append(term["span"])
        linked.append(_with_terms(example, terms))
    return linked


def cue_strengths(examples: Sequence[Example], aspect: str) -> dict[str, float]:
    """For each word, the probability that it causes a mention of the aspect: a noisy-OR model, fitted by EM.

    Words compete to explain a mention, so a word that only co-occurs with a real cue gets a low probability.
    """
    vocabulary: dict[str, int] = {}
    mentions: list[bool] = []
    occurrences = []
    for example in examples:
        mentioned = any(opinion["aspect"] == aspect for opinion in _categories(example))
        if mentioned or aspect in example["absent"]:
            for word in dict.fromkeys(["", *_words(example["text"])]):  # "" stands for all other causes
                occurrences.append((len(mentions), vocabulary.setdefault(word, len(vocabulary))))
            mentions.append(mentioned)
    if all(mentions):
        return {}
    text_index, word_index = np.array(occurrences).T
    chances = np.bincount(word_index) + _DOUBT
    strength = np.full(len(vocabulary), 0.05)
    for _ in range(_ROUNDS):
        any_cue = -np.expm1(np.bincount(text_index, np.log1p(-strength)[word_index]))
        credit = np.array(mentions) / any_cue.clip(1e-12)
        strength = strength * np.bincount(word_index, credit[text_index]) / chances
    return dict(zip(vocabulary, strength.tolist(), strict=True))


def mark_cues(examples: Sequence[Example]) -> list[Example]:
    """Take an aspect's cue words as its terms. Where a text has none, its terms stay unknown."""
    aspects = {opinion["aspect"] for example in examples for opinion in _categories(example)}
    strengths = {aspect: cue_strengths(examples, aspect) for aspect in aspects}
    marked = []
    for example in examples:
        terms: dict[str, list[CharacterRange]] = defaultdict(list)
        for aspect in {opinion["aspect"] for opinion in _categories(example)}:
            for match in _WORD.finditer(example["text"]):
                if strengths[aspect].get(match[0].casefold(), 0) >= _LEAST_STRENGTH:
                    terms[aspect].append(CharacterRange(start=match.start(), end=match.end()))
        marked.append(_with_terms(example, terms))
    return marked
