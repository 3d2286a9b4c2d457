"""The network's answers on sentences, gathered into each text's results."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .arrays import Passages, range_sums, ranges
from .opinions import CUTS, CUTS_WITHOUT_STATEMENTS, Extracted, Marks, decode_opinions, same_passage
from .questions import Asked, Questions
from .results import Mention, Opinion, Reading, Result, Span
from .settings import ModelSettings
from .spans import Words, decode_spans


class Chunk(NamedTuple):
    texts: list[str]
    asked: list[Asked]
    passages: Passages
    questions: Questions


class Judged(NamedTuple):
    """The J pairs of a sentence and a question that got a verdict."""

    question: np.ndarray  # (J,)
    sentence: np.ndarray  # (J,)
    spans: np.ndarray  # (J, 2) the tokens in which the aspect was sought
    mention: np.ndarray  # (J,)
    probabilities: np.ndarray  # (J, K)
    terms: np.ndarray  # the scores of the tokens of each pair's passage, end to end
    evidence: np.ndarray  # likewise
    relevance: np.ndarray  # likewise, or empty


class Verdict(NamedTuple):
    label: str | None
    score: float | None
    scores: dict[str, float] | None
    terms: list[Span]
    evidence: list[Span]
    mentions: list[Mention]
    opinions: list[Opinion]


def _result(aspect: str, mention_score: float | None, verdict: Verdict | None) -> Result:
    label, score, scores, terms, evidence, mentions, opinions = verdict or (None, None, None, [], [], [], [])
    return {
        "aspect": aspect,
        "label": label,
        "score": score,
        "scores": scores,
        "mention_score": mention_score,
        "terms": terms,
        "evidence": evidence,
        "mentions": mentions,
        "opinions": opinions,
    }


def gather_readings(
    chunk: Chunk, words: Words, best: np.ndarray, judged: Judged | None, marks: Marks | None, settings: ModelSettings
) -> Iterator[Reading]:
    """Each text's reading. `best` (Q,) holds each question's highest mention score."""
    verdicts: dict[int, Verdict] = {}
    opinions: list[list[Opinion]] = [[] for _ in chunk.texts]
    if judged is not None:
        extracted = None
        if marks is not None:
            cuts = CUTS if settings.statement_size else CUTS_WITHOUT_STATEMENTS
            extracted = decode_opinions(words, chunk.passages, marks, settings.labels, cuts)
            for owner, opinion in zip(
                chunk.passages.owner[extracted.passage].tolist(), extracted.opinions, strict=True
            ):
                opinions[owner].append(opinion)
        if len(judged.question):
            own_opinions = {} if extracted is None else _own_opinions(chunk, best, judged, extracted)
            verdicts = _merge(chunk.passages, words, judged, own_opinions, settings)

    mention_scores = best.tolist() if settings.detects_mentions else [None] * len(best)
    question = 0
    for text, asked, text_opinions in zip(chunk.texts, chunk.asked, opinions, strict=True):
        results = []
        for position, (name, _) in enumerate(asked.aspects):
            verdict = verdicts.get(question)
            if verdict or not asked.only_mentioned:
                aspect = name or text[slice(*asked.spans[position])]
                results.append(_result(aspect, mention_scores[question], verdict))
            question += 1
        yield Reading(results, text_opinions)


def _own_opinions(chunk: Chunk, best: np.ndarray, judged: Judged, extracted: Extracted) -> dict[int, list[Opinion]]:
    """By question, the opinions that belong to its aspect.

    An opinion belongs if it overlaps a sentence that mentions the aspect and its words are relevant to the aspect,
    or if it holds over half of the sentiment attention.
    """
    passage = chunk.passages.sentences.passage[judged.sentence]
    length = chunk.passages.length[passage]
    pair, opinion = same_passage(passage, extracted.passage)
    row_start, question = (np.cumsum(length) - length)[pair], judged.question[pair]
    phrase, term, is_span = extracted.phrase[opinion], extracted.term[opinion], chunk.questions.is_span[question]

    def total(scores: np.ndarray, tokens: np.ndarray) -> np.ndarray:
        return range_sums(scores, row_start + tokens[:, 0], tokens[:, 1])

    def touches(tokens: np.ndarray) -> np.ndarray:
        return (tokens[:, 0] < judged.spans[pair, 1]) & (tokens.sum(1) > judged.spans[pair, 0])

    relevant = (total(judged.relevance, phrase) > phrase[:, 1] / 2) & (touches(phrase) | touches(term))
    decisive = (total(judged.evidence, phrase) > 0.5) & (judged.mention[pair] >= np.minimum(best[question], 0.5))
    belongs = np.where(is_span, touches(term), relevant) | decisive

    # In "the food and the service were great", food gets only the opinion whose term is "food".
    own_term = np.where(is_span, touches(term), total(judged.relevance, term) > term[:, 1] / 2)
    _, shared_phrase = np.unique(row_start + phrase[:, 0], return_inverse=True)
    belongs &= own_term | (np.bincount(shared_phrase, own_term)[shared_phrase] == 0)

    found: dict[int, list[Opinion]] = {}
    for index, owner in sorted(set(zip(opinion[belongs].tolist(), question[belongs].tolist(), strict=True))):
        found.setdefault(owner, []).append(extracted.opinions[index])
    return found


def _distinct(spans: list[Span]) -> list[Span]:
    return [span for _, span in sorted({span["start"]: span for span in spans}.items())]


def _merge(
    passages: Passages, words: Words, judged: Judged, own_opinions: dict[int, list[Opinion]], settings: ModelSettings
) -> dict[int, Verdict]:
    """Each judged question's verdict: the mean of its sentences' scores, weighted by their squared mention scores."""
    count, labels, passage = len(judged.question), settings.labels, passages.sentences.passage[judged.sentence]
    row = np.repeat(np.arange(count), passages.length[passage])
    token = ranges(passages.first[passage], passages.length[passage])
    term_shares = not settings.tags_terms and settings.aspect_attention != "bernoulli"
    terms = decode_spans(words, row, token, judged.terms, count, shares=term_shares)
    evidence = decode_spans(words, row, token, judged.evidence, count, shares=True)

    order = np.lexsort((judged.sentence, judged.question))
    question, probabilities = judged.question[order], judged.probabilities[order]
    heads = np.flatnonzero(np.append(True, question[1:] != question[:-1]))
    weights = judged.mention[order, None] ** 2
    merged = np.add.reduceat(probabilities * weights, heads) / np.add.reduceat(weights, heads)

    columns = (*passages.sentences.bounds[judged.sentence[order]].T, probabilities.argmax(1), probabilities.max(1))
    mentions: list[Mention] = [
        {"start": start, "end": end, "label": labels[label], "score": score}
        for start, end, label, score in zip(*(column.tolist() for column in columns), strict=True)
    ]
    pairs, verdicts = order.tolist(), {}
    groups = (question[heads], heads, np.append(heads[1:], count), merged.argmax(1), merged)
    for index, first, last, label, scores in zip(*(column.tolist() for column in groups), strict=True):
        own_terms, own_evidence = terms[pairs[first]], evidence[pairs[first]]
        for pair in pairs[first + 1 : last]:
            own_terms += terms[pair]
            own_evidence += evidence[pair]
        opinions = own_opinions.get(index, [])
        if opinions or settings.reads_context:  # neighbouring sentences may give the same words as evidence
            own_evidence = _distinct([opinion["opinion"] for opinion in opinions] or own_evidence)
        named_scores = dict(zip(labels, scores))  # noqa: B905 (a keyword doubles the cost of this line)
        verdicts[index] = Verdict(
            labels[label], scores[label], named_scores, own_terms, own_evidence, mentions[first:last], opinions
        )
    return verdicts
