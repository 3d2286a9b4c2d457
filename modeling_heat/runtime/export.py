"""Exporting a checkpoint to a folder for ONNX Runtime, checked against PyTorch before it is kept."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx

from ..checkpoint import RUN_FILE, replacing_folder
from ..errors import HeatError
from ..loading import ONNX_FILE, ModelName, load, model_folder
from ..pipeline_heat import AspectSentimentPipeline
from .graph import quantize_graph, write_graph
from .session import OnnxModel

EXACT_TOLERANCE = 1e-3  # on the largest difference of any score
INT8_TOLERANCE = 0.05  # on the mean difference

# Lengths and counts unlike those that the graph was traced with.
_PROBES = [
    "Fine.",
    "",
    "The tastes are great, but the service is dreadful.",
    "Lovely screen 😍 and a battery that lasts, though the price hurt. Nobody answered my emails!",
    "The staff were kind, the room was loud, and the wine cost far too much.",
    "We waited and waited and nobody came to take our order " * 6,
    "味道很好，但是服务太慢了。",
]


class ExportCheck(NamedTuple):
    compared: int
    same_labels: int
    largest_difference: float
    mean_difference: float


def _compare(first: AspectSentimentPipeline, graph: Path) -> ExportCheck:
    """How a pipeline and its exported graph differ on the probe texts."""
    second = AspectSentimentPipeline(OnnxModel(graph, first.model.config, first.device), first.tokenizer, device="cpu")
    aspects = first.model.config.aspects[:7] or ["food", "battery life", "service"]
    results = [
        [result for row in absa(_PROBES, aspects, mention_threshold=0) for result in row if result["label"]]
        for absa in (first, second)
    ]
    scores = [np.array([[*one["scores"].values(), one["mention_score"] or 0] for one in side]) for side in results]
    same = sum(ours["label"] == theirs["label"] for ours, theirs in zip(*results, strict=True))
    difference = np.abs(scores[0] - scores[1])
    return ExportCheck(len(results[0]), same, float(difference.max()), float(difference.mean()))


def _quantize(absa: AspectSentimentPipeline, graph: Path) -> ExportCheck:
    """All of the encoder if its scores hardly move, else the part that bears it better."""
    exact = onnx.load(graph)
    quantize_graph(exact, graph)
    if (check := _compare(absa, graph)).mean_difference <= INT8_TOLERANCE / 2:
        return check
    quantize_graph(exact, graph, careful=True)
    return _compare(absa, graph)


def export(
    model: ModelName, output_dir: str | os.PathLike[str], *, quantize: bool = False, overwrite: bool = False
) -> ExportCheck:
    """Write `model.onnx` with its config and tokenizer. Nothing is written unless it agrees with PyTorch."""
    destination, source = Path(output_dir), model_folder(model)
    if any(destination.glob("*.safetensors")):
        raise HeatError(f"{destination} holds a PyTorch checkpoint. Export to a folder of its own.")
    if (destination / "config.json").exists() and not overwrite:
        raise HeatError(f"{destination} already holds a model. Choose another --output_dir, or pass --overwrite.")
    absa = load(source, backend="torch", device="cpu")
    with replacing_folder(destination) as folder:
        write_graph(absa.model, folder / ONNX_FILE)
        check = _quantize(absa, folder / ONNX_FILE) if quantize else _compare(absa, folder / ONNX_FILE)
        if not (check.mean_difference <= INT8_TOLERANCE if quantize else check.largest_difference <= EXACT_TOLERANCE):
            fix = "Export without --quantize." if quantize else "Use the torch backend for this model."
            raise HeatError(f"The export's scores differ from PyTorch's by up to {check.largest_difference:.3f}. {fix}")
        absa.model.config.save_pretrained(folder)
        absa.tokenizer.save_pretrained(folder)
        if (source / RUN_FILE).is_file():
            shutil.copyfile(source / RUN_FILE, folder / RUN_FILE)
    return check
