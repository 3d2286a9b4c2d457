"""Fitting scores and the mention threshold to validation data."""

from collections.abc import Sequence

import numpy as np
import torch

from ..evaluation.scoring import Outcome
from ..modeling_heat import HeatModel

_SCALES = np.geomspace(0.25, 2, 43)
_THRESHOLDS = np.linspace(0.2, 0.8, 13)
_PRIOR = 3.0  # keeps the scale near 1 when there are few examples


def best_scale(logits: np.ndarray, gold: np.ndarray) -> float:
    """The factor on logits (N, K) that makes the gold classes (N,) likeliest: one over the temperature."""
    scaled = _SCALES[:, None, None] * logits
    losses = np.logaddexp.reduce(scaled, -1) - scaled[:, np.arange(len(gold)), gold]
    return float(_SCALES[np.argmin(losses.sum(1) + _PRIOR * np.log(_SCALES) ** 2)])


def best_threshold(scores: np.ndarray, gold: np.ndarray) -> float:
    """The threshold with the best F1; of equals, the one nearest to a half."""
    predicted = scores >= _THRESHOLDS[:, None]
    f1 = 2 * (predicted & gold).sum(1) / (predicted.sum(1) + gold.sum())
    return round(float(_THRESHOLDS[np.argmax(f1 - 0.01 * np.abs(_THRESHOLDS - 0.5))]), 2)


@torch.no_grad()
def calibrate(model: HeatModel, outcomes: Sequence[Outcome]) -> None:
    """Fold the temperatures into the weights, so that logits, pipeline and exports all agree."""
    labels = model.config.labels
    verdicts = [
        (list(result["scores"].values()), labels.index(gold["label"]))
        for result, gold in outcomes
        if gold and gold["label"] and result["scores"]
    ]
    probabilities, classes = map(np.array, zip(*verdicts, strict=True))
    scale = best_scale(np.log(probabilities.clip(1e-12)), classes)
    model.classifier.weight.mul_(scale)
    model.classifier.bias.mul_(scale)

    named = [one for one in outcomes if not (one.gold and one.gold["span"])]
    mentioned = np.array([one.gold is not None for one in named], bool)
    if model.config.detects_mentions and not mentioned.all() and mentioned.any():
        scores = np.array([one.result["mention_score"] for one in named]).clip(1e-12, 1 - 1e-12)
        logits = np.log(scores / (1 - scores))
        scale = best_scale(np.stack([np.zeros_like(logits), logits], 1), mentioned.astype(int))
        model.mention_scale.mul_(scale)
        model.config.mention_threshold = best_threshold(1 / (1 + np.exp(-scale * logits)), mentioned)
