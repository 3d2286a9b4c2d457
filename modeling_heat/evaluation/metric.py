"""Aspect-sentiment metrics as an `evaluate` module that needs no network."""

from collections.abc import Sequence
from typing import Any

import datasets
import evaluate


def f1_scores(hits: int, predicted: int, gold: int) -> dict[str, float]:
    return {
        "precision": hits / predicted if predicted else 0.0,
        "recall": hits / gold if gold else 0.0,
        "f1": 2 * hits / (predicted + gold) if predicted + gold else 0.0,
    }


class AspectSentimentMetric(evaluate.Metric):
    """Accuracy, macro-F1 and per-class figures; detection F1; exact-match term F1.

    A prediction and its reference describe one (text, aspect) with the fields `label`, `mentioned` and
    `terms` (a list of [start, end]). Where either is None, the row is left out of that field's figures.
    """

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**{"keep_in_memory": True, **kwargs})

    def _info(self) -> evaluate.MetricInfo:
        row = {
            "label": datasets.Value("string"),
            "mentioned": datasets.Value("bool"),
            "terms": datasets.List(datasets.List(datasets.Value("int32"))),
        }
        features = datasets.Features({"predictions": row, "references": row})
        return evaluate.MetricInfo(description=self.__doc__, citation="", features=features)

    def _enforce_nested_string_type(self, schema: Any, obj: Any) -> None:
        """evaluate's check refuses None, which here means "not known"."""

    def _compute(self, predictions: Sequence[dict[str, Any]], references: Sequence[dict[str, Any]]) -> dict[str, Any]:
        rows = list(zip(predictions, references, strict=True))

        def known(field: str) -> list[tuple[Any, Any]]:
            return [(ours[field], gold[field]) for ours, gold in rows if None not in (ours[field], gold[field])]

        labels = [(ours["label"], gold["label"]) for ours, gold in rows if gold["label"] is not None]
        classes = {}
        for name in sorted({label for pair in labels for label in pair if label is not None}):
            support = sum(gold == name for _, gold in labels)
            scores = f1_scores(labels.count((name, name)), sum(ours == name for ours, _ in labels), support)
            classes[name] = {**scores, "support": support}
        result: dict[str, Any] = {
            "opinions": len(labels),
            "accuracy": sum(ours == gold for ours, gold in labels) / max(1, len(labels)),
            "macro_f1": sum(scores["f1"] for scores in classes.values()) / max(1, len(classes)),
            "per_class": classes,
        }
        mentions = known("mentioned")
        if not all(gold for _, gold in mentions):
            counts = mentions.count((True, True)), sum(ours for ours, _ in mentions), sum(gold for _, gold in mentions)
            result |= {f"detection_{name}": value for name, value in f1_scores(*counts).items()}
        terms = [({*map(tuple, ours)}, {*map(tuple, gold)}) for ours, gold in known("terms")]
        if any(gold for _, gold in terms):
            hits = sum(len(ours & gold) for ours, gold in terms)
            scores = f1_scores(hits, sum(len(ours) for ours, _ in terms), sum(len(gold) for _, gold in terms))
            result |= {f"term_{name}": value for name, value in scores.items()}
        return result
