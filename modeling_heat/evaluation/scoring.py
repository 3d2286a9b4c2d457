"""A model's scores on labelled examples, through the pipeline that users call."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..data.examples import Example, Opinion
from ..errors import HeatError
from ..pipeline_heat import AspectSentimentPipeline
from ..results import Result
from .metric import AspectSentimentMetric


class Outcome(NamedTuple):
    result: Result
    gold: Opinion | None  # None for an aspect that the text does not mention


def ask(absa: AspectSentimentPipeline, examples: Sequence[Example]) -> list[Outcome]:
    """The model's answer on every aspect that the examples know about, with a label whatever its mention score."""
    config = absa.model.config
    items, golds = [], []
    for example in examples:
        absent = example["absent"] if config.detects_mentions else []
        aspects = [one["span"] or one["aspect"] for one in example["opinions"]]
        items.append({"text": example["text"], "aspects": [*aspects, *absent]})
        golds += [*example["opinions"], *[None] * len(absent)]
    results = [result for row in absa(items, mention_threshold=0) for result in row]
    return [Outcome(*pair) for pair in zip(results, golds, strict=True)]


def summarise(outcomes: Sequence[Outcome], mention_threshold: float) -> dict[str, Any]:
    """The figures of `AspectSentimentMetric`, and `loss`: the mean of −log p(gold label)."""
    predictions, references, losses = [], [], []
    for result, gold in outcomes:
        detected = result["mention_score"] is not None and not (gold and gold["span"])
        terms = gold and gold["terms"]
        predictions.append(
            {
                "label": result["label"],
                "mentioned": result["mention_score"] >= mention_threshold if detected else None,
                "terms": [[span["start"], span["end"]] for span in result["terms"]] if gold else None,
            }
        )
        references.append(
            {
                "label": gold and gold["label"],
                "mentioned": gold is not None,
                "terms": None if terms is None else [[span["start"], span["end"]] for span in terms],
            }
        )
        if gold and gold["label"] and result["scores"]:
            losses.append(-math.log(max(result["scores"].get(gold["label"], 0), 1e-12)))
    if not losses:
        raise HeatError("There is no labelled opinion to score. Give texts with an aspect and a label.")
    scores = AspectSentimentMetric().compute(predictions=predictions, references=references)
    return {**scores, "loss": sum(losses) / len(losses)}


def score(absa: AspectSentimentPipeline, examples: Sequence[Example]) -> dict[str, Any]:
    """Polarity is scored on the gold aspects, as the benchmarks do; detection at the model's threshold."""
    return summarise(ask(absa, examples), absa.model.config.mention_threshold)
