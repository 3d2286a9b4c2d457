"""Scores on products that a model never saw, and on opinion extraction. The data is in `load_absa_dataset`."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from statistics import mean
from typing import Any

import numpy as np

from modeling_heat.data.corpora import load_corpus
from modeling_heat.data.examples import Example, LabelledData

DOMAINS = ("apps", "shoes", "bags", "boots", "headsets", "keyboards")


@cache
def load_domain(domain: str) -> LabelledData:
    """`validation` is the dev half."""
    return load_corpus(f"transfer-{domain}")


def mentioned(examples: Sequence[Example], aspects: Sequence[str]) -> np.ndarray:
    """(texts, aspects): whether people labelled the text with the aspect."""
    labelled = [{opinion["aspect"] for opinion in example["opinions"]} for example in examples]
    return np.array([[aspect in own for aspect in aspects] for own in labelled])


def f1(found: np.ndarray, gold: np.ndarray) -> float:
    return float(2 * (found & gold).sum() / max(1, found.sum() + gold.sum()))


def mention_scores(predictor: Any, examples: Sequence[Example], aspects: Sequence[Any]) -> np.ndarray:
    rows = predictor([example["text"] for example in examples], aspects)
    return np.array([[result["mention_score"] for result in row] for row in rows])


def polarity(predictor: Any, examples: Sequence[Example]) -> float | None:
    """Accuracy on the aspects that have a label, each forced to a verdict; None if there are none."""
    labelled = [[opinion for opinion in example["opinions"] if opinion["label"]] for example in examples]
    if not any(labelled):
        return None
    items = [
        {"text": example["text"], "aspects": [opinion["span"] or opinion["aspect"] for opinion in opinions]}
        for example, opinions in zip(examples, labelled, strict=True)
    ]
    rows = zip(predictor(items, mention_threshold=0), labelled, strict=True)
    return mean(result["label"] == gold["label"] for row in rows for result, gold in zip(*row, strict=True))


def best_threshold(scores: Mapping[str, np.ndarray], golds: Mapping[str, np.ndarray]) -> float:
    """The one threshold with the best mean F1 over domains."""
    thresholds = [0.001, 0.003, 0.01, 0.02, *np.arange(0.05, 0.96, 0.05).round(2).tolist()]
    return max(thresholds, key=lambda level: mean(f1(scores[domain] >= level, golds[domain]) for domain in scores))


def _overlap(found: Mapping[str, Any], gold: Mapping[str, Any]) -> bool:
    return found["start"] < gold["end"] and gold["start"] < found["end"]


def _same(found: Mapping[str, Any], gold: Mapping[str, Any]) -> bool:
    return (found["start"], found["end"]) == (gold["start"], gold["end"])


def triple_f1(predictor: Any, examples: Sequence[Example]) -> dict[str, float]:
    """F1 of (term, opinion, label), matched one to one. A missing term matches only a missing term."""
    extracted = predictor.extract([example["text"] for example in examples])
    total = sum(map(len, extracted)) + sum(len(example["opinions"]) for example in examples)

    def score(agree: Callable[[Any, Any], bool]) -> float:
        matched = 0
        for opinions, example in zip(extracted, examples, strict=True):
            left = list(example["opinions"])
            for found in opinions:
                for gold in left:
                    term, gold_term = found["term"], gold["span"]
                    same_term = agree(term, gold_term) if term and gold_term else not (term or gold_term)
                    same_phrase = any(agree(found["opinion"], phrase) for phrase in gold["evidence"] or [])
                    if same_term and same_phrase and found["label"] == gold["label"]:
                        matched += 1
                        left.remove(gold)
                        break
        return 2 * matched / total

    return {"overlap": score(_overlap), "exact": score(_same)}
