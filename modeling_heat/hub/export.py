"""Exporting a checkpoint to a folder for ONNX Runtime, checked against PyTorch before it is kept."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..errors import HeatError
from ..exporting.graph import trace_graph
from ..exporting.quantization import quantized
from ..inference.onnx_backend import OnnxBackend
from ..inference.predictor import BasePredictor
from ..inference.results import Result
from ..storage.checkpoint import ONNX_FILE, copy_record, replacing_folder
from ..storage.folders import ModelName, model_folder
from ..storage.remote_code import EXPORT_CODE, code_file_names, copy_code
from .loading import load

if TYPE_CHECKING:  # `exporting` names the extra to install if it is missing
    from onnx import ModelProto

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


def _compare(exact: BasePredictor, graph: "ModelProto") -> ExportCheck:
    """How a model and its exported graph differ on the probe texts."""
    backend = OnnxBackend(graph.SerializeToString(), exact.settings.pad_token_id, "cpu")
    aspects = exact.settings.aspects[:7] or ["food", "battery life", "service"]
    ours, theirs = (
        [result for row in predictor(_PROBES, aspects, mention_threshold=0) for result in row if result["label"]]
        for predictor in (BasePredictor(exact.settings, exact.names, backend), exact)
    )

    def scores(results: list[Result]) -> np.ndarray:
        return np.array([[*(result["scores"] or {}).values(), result["mention_score"] or 0] for result in results])

    same = sum(our["label"] == their["label"] for our, their in zip(ours, theirs, strict=True))
    difference = np.abs(scores(ours) - scores(theirs))
    return ExportCheck(len(ours), same, float(difference.max()), float(difference.mean()))


def _quantize(exact: BasePredictor, graph: "ModelProto") -> "ModelProto":
    """Quantise the whole encoder if the scores hardly move. Otherwise keep each layer's last matrix exact."""
    whole = quantized(graph)
    return whole if _compare(exact, whole).mean_difference <= INT8_TOLERANCE / 2 else quantized(graph, careful=True)


def export(
    model: ModelName, output_dir: str | os.PathLike[str], *, quantize: bool = False, overwrite: bool = False
) -> ExportCheck:
    """Write `model.onnx` with its config, its tokenizer and the code that runs it without torch or this package.

    Nothing is written unless the graph agrees with PyTorch on some probe texts.

    Args:
        model: A folder or a Hub id; None for the starter.
        quantize: Store the encoder's matrices and the embedding tables as int8.
    """
    destination, source = Path(output_dir).expanduser(), model_folder(model)
    if any(destination.glob("*.safetensors")):
        raise HeatError(f"{destination} holds a PyTorch checkpoint. Export to a folder of its own.")
    at_risk = [name for name in ("config.json", *sorted(code_file_names())) if (destination / name).exists()]
    if at_risk and not overwrite:
        raise HeatError(f"{destination} already holds {at_risk[0]}. Choose another --output_dir, or pass --overwrite.")
    absa = load(source, backend="torch", device="cpu")
    with replacing_folder(destination) as folder:
        graph = trace_graph(absa.model)
        graph = _quantize(absa.predictor, graph) if quantize else graph
        check = _compare(absa.predictor, graph)
        if not (check.mean_difference <= INT8_TOLERANCE if quantize else check.largest_difference <= EXACT_TOLERANCE):
            fix = "Export without --quantize." if quantize else "Use the torch backend for this model."
            raise HeatError(f"The export's scores differ from PyTorch's by up to {check.largest_difference:.3f}. {fix}")
        (folder / ONNX_FILE).write_bytes(graph.SerializeToString())
        copy_code(folder, EXPORT_CODE)
        absa.model.config.save_pretrained(folder)
        absa.tokenizer.save_pretrained(folder)
        copy_record(source, folder)
    return check
