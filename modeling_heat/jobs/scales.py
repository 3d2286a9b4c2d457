"""Asking the bundled model how favourable each answer of a rating scale is, such as "Very satisfied"."""

from collections.abc import Sequence

from ..hub.loading import Predictor


def favour(answers: Sequence[str]) -> list[list[float]]:
    results = Predictor.load()(list(answers), ["overall"], mention_threshold=0)
    return [[result["scores"]["positive"] - result["scores"]["negative"] for (result,) in results]]
