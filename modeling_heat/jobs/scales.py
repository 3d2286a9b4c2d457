"""Asking the bundled model for the order of a rating scale's answers, such as "Satisfied" and "Very dissatisfied"."""

import unicodedata
from collections.abc import Collection, Sequence

import numpy as np

# Each answer is judged in all of these sentences, as the model's view of a bare word is unsteady.
_SENTENCES = {
    "The service was {}.": "service",
    "I am {} with the service.": "service",
    "The service was {} and fine.": "service",
    "Overall, the hotel is {}.": "hotel",
    "The food was {}, just average.": "food",
    "Rating for the food: {}": "food",
}
_PRAISE = "satisfied"
# These three are on the scale of `_scores`, where plain praise is about 3 and a plain complaint about -3.
_NEGATIVE = -0.7
_STRONG = 1.5
_LEAST_SPREAD = 2.0
_LEAST_AGREEMENT = 2 / 3  # of the sentences, on the order of two neighbouring answers


def favour(answers: Sequence[str]) -> list[float] | None:
    """A score for each answer, higher for a better one. None if the model is unsure of their order."""
    phrases = [_in_words(answer) for answer in answers]
    if not all(letter.isascii() for words in phrases for letter in filter(str.isalpha, "".join(words))):
        return None  # the model reads only English
    last_words = [words[-1] for words in phrases]
    as_praise = [" ".join([*words[:-1], _PRAISE]) for words in phrases]
    scores = _scores({*map(" ".join, phrases), *last_words, *as_praise, _PRAISE})

    def score(words: list[str], praise: str) -> np.ndarray:
        if len(poles := set(words) & set(last_words)) == 2:  # "neither agree nor disagree" lies between the two
            return np.mean([scores[pole] for pole in poles], axis=0)
        if last_words.count(words[-1]) > 1 and scores[words[-1]].mean() < _NEGATIVE:
            # The model grades praise better than blame. "Very" takes as much from "poor" as it adds to "satisfied".
            return scores[words[-1]] - (scores[praise] - scores[_PRAISE])
        return scores[" ".join(words)]

    by_sentence = np.array(list(map(score, phrases, as_praise)))
    return by_sentence.mean(axis=1).tolist() if _is_clear(by_sentence) else None


def _in_words(answer: str) -> list[str]:
    """The model has no tokens for emoji, so 👍 becomes "thumbs up"."""
    symbols = [character for character in answer if unicodedata.category(character) == "So"]
    if symbols and not any(map(str.isalpha, answer)):
        return unicodedata.name(symbols[0]).lower().removesuffix(" sign").split()
    return answer.split()


def _scores(phrases: Collection[str]) -> dict[str, np.ndarray]:
    """For each phrase, in each sentence: the positive score minus the negative one, stretched like log odds."""
    from ..hub.loading import Predictor  # most files need no model in order to be read

    predictor, ordered, columns = Predictor.load(), sorted(phrases), []
    for sentence, aspect in _SENTENCES.items():
        results = predictor([sentence.format(phrase) for phrase in ordered], [aspect], mention_threshold=0)
        columns.append([result["scores"]["positive"] - result["scores"]["negative"] for (result,) in results])
    return dict(zip(ordered, 2 * np.arctanh(np.clip(columns, -0.9999, 0.9999)).T, strict=True))


def _is_clear(by_sentence: np.ndarray) -> bool:
    """Whether the answers run from bad to good, and the sentences agree on each step.

    They need not agree between two strong answers of one kind, such as "very good" and "excellent".
    """
    ranked = by_sentence[np.argsort(by_sentence.mean(axis=1))]
    means = ranked.mean(axis=1)
    agreed = (np.diff(ranked, axis=0) > 0).mean(axis=1) >= _LEAST_AGREEMENT
    both_strong = (means[:-1] > _STRONG) | (means[1:] < -_STRONG)
    return bool(means[0] < 0 < means[-1] and means[-1] - means[0] >= _LEAST_SPREAD and (agreed | both_strong).all())
