"""`evaluate`: a model's scores on a labelled file or a corpus."""

from typing import Any

from ..data.request import DataRequest, FileName
from ..errors import HeatError
from ..hub.loading import Predictor
from ..storage.folders import ModelName, model_settings
from .scoring import score

SPLITS = ("train", "validation", "test")


def evaluate(
    data: FileName,
    model: ModelName = None,
    *,
    split: str = "test",
    backend: str | None = None,
    device: str | None = None,
    **reading: Any,
) -> dict[str, Any]:
    """Score a model, as `heat-absa evaluate` does.

    Args:
        data: A labelled table or SemEval-format XML, all of which is scored; or a corpus or a Hub dataset.
        model, backend, device: As for `Predictor.load`.
        split: Which split of a corpus or a Hub dataset to score.
        reading: The command's flags on how to read the data, such as `text_column` or `binary`. Hints given in
            `aspects` are passed to the model.

    Returns:
        As fractions: `accuracy`, `macro_f1` and `per_class` for polarity, on the `opinions` that have a label; `loss`;
        and, where the data and the model allow, `detection_f1` and `term_f1` with their precision and recall.
    """
    if split not in SPLITS:
        raise HeatError(f"Unknown split {split!r}. Choose one of {', '.join(SPLITS)}.")
    request, labels = DataRequest.of(reading), model_settings(model).labels
    examples = request.test_examples(data, split, binary=sorted(labels) == ["negative", "positive"])
    for example in examples:
        for opinion in example["opinions"]:
            if opinion["label"] not in (None, *labels):
                raise HeatError(
                    f"{example['id']} has the label {opinion['label']!r}, and the model knows {', '.join(labels)}. "
                    "Correct it, or train a model on these labels."
                )
    return score(Predictor.load(model, backend=backend, device=device), examples, request.aspects)
