"""`discover`: the aspects that some reviews speak of, under names that a person would use."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from random import Random
from typing import Any, TypedDict

import numpy as np

from ..errors import HeatError, InputTypeError
from ..hub.loading import Predictor
from ..inference.names import Aspect
from ..inference.predictor import BasePredictor, SentenceScores
from ..inference.questions import MAX_ASPECTS
from ..inference.results import Opinion
from .candidates import Candidate, as_name, key_of, list_candidates

SAMPLE_REVIEWS, SAMPLE_CHARACTERS, REVIEW_CHARACTERS = 2500, 400_000, 3000
HINTS, EXAMPLES = 4, 3
_LEAST_SHARE = 0.01  # of the reviews, that an aspect must add to those already found
_WITHOUT_OPINION = 0.3  # the weight of a sentence that holds none
_SURE = 0.5  # the mention score from which a sentence counts for a candidate
_SAME = 0.55  # the overlap of their sentences from which two names are one aspect
_EXPLAINED = 0.85  # how much of a sentence is used up by an aspect that it surely speaks of
_LIKE_PRODUCT = 0.35  # the overlap from which a name that is no known aspect is another for the product
_SPELLED, _SPELLED_LISTED = 0.3, 0.08  # of its sentences, that must spell a name; or one that is a known aspect
_WIDELY_USED = 10  # domains of the catalogue; the model knows such a name too well to overstretch it
_NEW = 0.42  # the share of an aspect that must be unexplained
_FUNCTION_WORDS = 30  # a file's commonest words, with which a hint neither starts nor ends


class Discovered(TypedDict):
    name: str
    hints: list[str]
    share: float  # of the reviews, as `analyze` would count it with these hints
    examples: list[str]


def discover(texts: Iterable[str | None], count: int = 15, model: Any = None) -> list[Discovered]:
    """Propose aspects for some reviews, the commonest first. They can be passed as `aspects` just as they are.

    Args:
        texts: The reviews. Missing ones are passed over, and of many a fixed random sample is read.
        count: At most this many; fewer, or none, where the reviews hold no more.
        model: A folder or a Hub id, a `Predictor` or a pipeline. It must extract opinions, as the starter does.
    """
    if isinstance(count, bool) or not isinstance(count, int | np.integer) or not 1 <= count <= MAX_ASPECTS:
        raise HeatError(f"count is {count!r}; expected a whole number from 1 to {MAX_ASPECTS}.")
    predictor = (
        model if isinstance(model, BasePredictor) else getattr(model, "predictor", None) or Predictor.load(model)
    )
    if not predictor.settings.extracts_opinions:
        raise HeatError("This model cannot extract opinions, which discovery needs. Use the starter, or name aspects.")
    if not (reviews := _sample(texts)):
        return []
    survey = _Survey(predictor, reviews)
    aspects = [Aspect(survey.candidates[index].name, survey.hints(index)) for index in survey.choose(count)]
    return _described(predictor, reviews, aspects) if aspects else []


def _sample(texts: Any) -> list[str]:
    """A seeded reservoir, so that memory stays flat however many reviews there are."""
    if isinstance(texts, str | bytes | Mapping) or hasattr(texts, "columns") or not isinstance(texts, Iterable):
        raise InputTypeError(f"texts is a {type(texts).__name__}. Give a list of reviews, or a table's text column.")
    random, seen = Random(0), 0
    kept: list[str] = []
    for position, text in enumerate(texts):
        is_missing = text is None or type(text).__name__ == "NAType" or (isinstance(text, float) and math.isnan(text))
        if not (is_missing or isinstance(text, str)):
            raise InputTypeError(f"Text {position} is a {type(text).__name__} ({str(text)[:40]}); expected a string.")
        if not is_missing and text.strip():
            seen += 1
            if (place := len(kept) if seen <= SAMPLE_REVIEWS else random.randrange(seen)) < SAMPLE_REVIEWS:
                kept[place : place + 1] = [text[:REVIEW_CHARACTERS]]
    random.shuffle(kept)
    return kept[: int(np.searchsorted(np.cumsum([len(text) for text in kept]), SAMPLE_CHARACTERS, "right"))]


class _Survey:
    """Which candidate names each sentence of the reviews speaks of."""

    def __init__(self, predictor: BasePredictor, reviews: list[str]) -> None:
        self.least = max(2, round(_LEAST_SHARE * len(reviews)))
        opinions = predictor.extract(reviews)
        self.candidates = list_candidates(reviews, opinions, least=max(2, round(len(reviews) / 300)))
        found = predictor.sentence_scores(reviews, [Aspect(candidate.name) for candidate in self.candidates])
        self.owner, self.opinions, self.scores = found.owner, _by_sentence(opinions, found), found.scores
        self.weights = np.array([1 if own else _WITHOUT_OPINION for own in self.opinions], np.float32)
        words = Counter(word for review in reviews for word in set(key_of(review)))
        terms = {word for candidate in self.candidates for word in candidate.key}
        self.function_words = {word for word, _ in words.most_common(_FUNCTION_WORDS)} - terms

    def _eligible(self, mentions: np.ndarray) -> np.ndarray:
        """Not the product under any of its names, and not a name that the model applies far beyond its word."""
        sizes = mentions.sum(0)
        products = mentions[:, [candidate.is_product for candidate in self.candidates]]
        shared = products.T @ mentions  # (products, candidates)
        is_like_product = (2 * shared >= _LIKE_PRODUCT * (products.sum(0)[:, None] + sizes)).any(0)

        def is_eligible(candidate: Candidate, size: float, is_like_product: bool) -> bool:
            if candidate.is_product or (is_like_product and candidate.uses < _WIDELY_USED):
                return False
            if candidate.is_general:
                return candidate.spelled > 0 or size >= 3 * self.least
            return candidate.uses >= _WIDELY_USED or candidate.spelled >= size * (
                _SPELLED_LISTED if candidate.firsts > 1 else _SPELLED
            )

        return np.array(list(map(is_eligible, self.candidates, sizes, is_like_product)), bool)

    def choose(self, count: int) -> list[int]:
        """Greedily, the candidate that explains most of what is still unexplained, under its plainest name."""
        scores = np.where(self.scores >= _SURE, self.scores, 0)  # (sentences, candidates)
        mentions = (scores > 0).astype(np.float32)
        sizes, totals = self.weights @ mentions, self.weights @ scores
        plainness = np.array([candidate.plainness for candidate in self.candidates])

        def overlaps(index: int) -> np.ndarray:
            return 2 * ((self.weights * mentions[:, index]) @ mentions) / np.maximum(sizes + sizes[index], 1e-6)

        is_open = self._eligible(mentions)
        explained, chosen = np.zeros(len(scores), np.float32), list[int]()
        while len(chosen) < count:
            gains = self.weights @ np.maximum(scores - explained[:, None], 0)
            is_open &= (gains >= _NEW * totals) & (gains >= self.least * _SURE)
            if not is_open.any():
                break
            best = int(np.argmax(np.where(is_open, gains * (plainness + 1), -1)))
            alike = is_open & (overlaps(best) >= _SAME)
            fit = (self.weights * mentions[:, best]) @ scores
            named = int(np.argmax(np.where(alike, (plainness + 1) * fit * overlaps(best), -1)))
            chosen.append(named)
            noun = self.candidates[named].key
            is_open &= (overlaps(named) < _SAME) & [candidate.key != noun for candidate in self.candidates]
            explained = np.maximum(explained, _EXPLAINED * scores[:, named])
        return chosen

    def hints(self, index: int) -> tuple[str, ...]:
        """The terms, and then the opinion phrases, that are common in the aspect's sentences and rare outside them."""
        hints, known = [], set(self.candidates[index].key)
        known |= {candidate.key[-1] for candidate in self.candidates if candidate.is_product}
        for part in ("term", "opinion"):
            inside, everywhere = Counter[str](), Counter[str]()
            for opinions, score in zip(self.opinions, self.scores[:, index], strict=True):
                spans = (opinion["term"] if part == "term" else opinion["opinion"] for opinion in opinions)
                words = sorted({name for span in spans if span and (name := as_name(span["text"]))})
                everywhere.update(words)
                inside.update(words if score >= _SURE else ())
            for hint, times in inside.most_common():
                key = key_of(hint)
                is_telling = (
                    times >= max(2, 0.8 * (everywhere[hint] + 0.5)) and not {key[0], key[-1]} & self.function_words
                )
                if is_telling and not set(key) & known:
                    hints.append(hint)
                    known |= set(key)
        return tuple(hints[:HINTS])


def _by_sentence(opinions: list[list[Opinion]], found: SentenceScores) -> list[list[Opinion]]:
    return [
        [opinion for opinion in opinions[owner] if start <= opinion["opinion"]["start"] < end]
        for owner, (start, end) in zip(found.owner.tolist(), found.bounds.tolist(), strict=True)
    ]


def _described(predictor: BasePredictor, reviews: list[str], aspects: list[Aspect]) -> list[Discovered]:
    """Each aspect's share and examples, asked as the analyst will ask it."""
    owner, bounds, scores = predictor.sentence_scores(reviews, aspects)
    lengths = bounds[:, 1] - bounds[:, 0]
    described = []
    for (name, hints), own in zip(aspects, scores.T, strict=True):
        mentions = np.flatnonzero(own >= predictor.settings.mention_threshold)
        is_readable = (lengths[mentions] >= 25) & (lengths[mentions] <= 160)
        sentences = [reviews[owner[index]][slice(*bounds[index])] for index in mentions]
        spells_name = np.array([set(key_of(name)) <= set(key_of(sentence)) for sentence in sentences], float)
        order = np.argsort(-(own[mentions] + is_readable + spells_name), kind="stable")
        examples = list(dict.fromkeys(sentences[index] for index in order))[:EXAMPLES]
        if examples:
            share = round(len(set(owner[mentions].tolist())) / len(reviews), 4)
            described.append(Discovered(name=name, hints=list(hints), share=share, examples=examples))
    return sorted(described, key=lambda aspect: -aspect["share"])
