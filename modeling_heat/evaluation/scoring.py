"""A model's scores on labelled examples, through the predictor that users call."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ..data.examples import Example, LabelledOpinion
from ..errors import HeatError
from ..inference.names import Aspect, aspect_key
from ..inference.predictor import BasePredictor
from ..inference.results import Result

if TYPE_CHECKING:
    from ..hub.pipeline_heat import AspectSentimentPipeline

    Model = BasePredictor | AspectSentimentPipeline


class Outcome(NamedTuple):
    result: Result
    gold: LabelledOpinion | None  # None for an aspect that the text does not mention


def _predictor(model: "Model") -> BasePredictor:
    return model if isinstance(model, BasePredictor) else model.predictor


def ask(model: "Model", examples: Sequence[Example], hinted: Sequence[Aspect] = ()) -> list[Outcome]:
    """The model's answer on each labelled or absent aspect of the examples. Every answer gets a label."""
    predictor, hints = _predictor(model), {aspect_key(aspect.name): aspect.hints for aspect in hinted}

    def named(name: str) -> dict[str, Any]:
        return {"name": name, "hints": hints.get(aspect_key(name))}

    items, golds = [], []
    for example in examples:
        absent = example["absent"] if predictor.settings.detects_mentions else []
        aspects = [opinion["span"] or named(opinion["aspect"]) for opinion in example["opinions"]]
        items.append({"text": example["text"], "aspects": [*aspects, *map(named, absent)]})
        golds += [*example["opinions"], *[None] * len(absent)]
    results = [result for row in predictor(items, mention_threshold=0) for result in row]
    return [Outcome(*pair) for pair in zip(results, golds, strict=True)]


def summarise(outcomes: Sequence[Outcome], mention_threshold: float) -> dict[str, Any]:
    """The figures of `AspectSentimentMetric`, and `loss`: the mean of −log p(gold label)."""
    from .metric import AspectSentimentMetric  # its library imports torch

    predictions, references, losses = [], [], []
    for result, gold in outcomes:
        mention_score = None if gold and gold["span"] else result["mention_score"]
        terms = gold and gold["terms"]
        predictions.append(
            {
                "label": result["label"],
                "mentioned": None if mention_score is None else mention_score >= mention_threshold,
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


def score(model: "Model", examples: Sequence[Example], hinted: Sequence[Aspect] = ()) -> dict[str, Any]:
    """Polarity is scored on the gold aspects, as the benchmarks do; detection at the model's threshold."""
    return summarise(ask(model, examples, hinted), _predictor(model).settings.mention_threshold)
