"""Fitting scores and the mention threshold to validation data."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.special import expit, logit

from ..evaluation.scoring import Outcome
from ..model.modeling_heat import HeatModel

_SCALES = np.geomspace(0.25, 2, 43)
_THRESHOLDS = np.linspace(0.2, 0.8, 13)
_PRIOR = 3.0  # keeps the scale near 1 when there are few examples
_CAUTION = 2.0  # the threshold moves by 0.2 only if that gains about one standard error of F1


def best_scale(logits: np.ndarray, gold: np.ndarray) -> float:
    """The factor on logits (N, K) that makes the gold classes (N,) likeliest: one over the temperature."""
    scaled = _SCALES[:, None, None] * logits
    losses = np.logaddexp.reduce(scaled, -1) - scaled[:, np.arange(len(gold)), gold]
    return float(_SCALES[np.argmin(losses.sum(1) + _PRIOR * np.log(_SCALES) ** 2)])


def best_threshold(scores: np.ndarray, gold: np.ndarray, usual: float = 0.5, caution: float = 0.01) -> float:
    """The threshold that maximises F1 minus `caution` times its distance from the `usual` one."""
    predicted = scores >= _THRESHOLDS[:, None]
    f1 = 2 * (predicted & gold).sum(1) / (predicted.sum(1) + gold.sum())
    return round(float(_THRESHOLDS[np.argmax(f1 - caution * np.abs(_THRESHOLDS - usual))]), 2)


@torch.no_grad()
def calibrate_verdicts(model: HeatModel, outcomes: Sequence[Outcome]) -> None:
    """Fold the temperature into the weights, so that logits, pipeline and exports all agree."""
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


@torch.no_grad()
def calibrate_mentions(model: HeatModel, outcomes: Sequence[Outcome], adapted: bool) -> None:
    """Fit the mention scale and threshold. An adapted model also judges other aspects, so its threshold moves less."""
    named = [(result, gold) for result, gold in outcomes if not (gold and gold["span"])]
    mentioned = np.array([gold is not None for _, gold in named], bool)
    if not model.config.detects_mentions or mentioned.all() or not mentioned.any():
        return
    scores = np.array([result["mention_score"] for result, _ in named]).clip(1e-12, 1 - 1e-12)
    logits = logit(scores)
    scale = best_scale(np.stack([np.zeros_like(logits), logits], 1), mentioned.astype(int))
    model.mention_scale.mul_(scale)
    reluctance = {}
    if adapted:
        usual = expit(scale * logit(model.config.mention_threshold))  # the same decisions as before
        reluctance = {"usual": usual, "caution": _CAUTION / np.sqrt(mentioned.sum())}
    model.config.mention_threshold = best_threshold(expit(scale * logits), mentioned, **reluctance)
