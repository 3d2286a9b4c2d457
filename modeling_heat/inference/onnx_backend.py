"""An exported model on ONNX Runtime, without torch. With its siblings, this file answers from an export's folder."""

import json
import os
import sys
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from ..errors import CheckpointError, HeatError
from .backend import Inputs, Outputs
from .names import NameEncoder
from .predictor import BasePredictor
from .settings import ModelSettings

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read once, as the library starts

import onnxruntime  # noqa: E402

_ASPECT_PARTS = ("vectors", "pieces")
_REMEMBERED_ASPECTS = 4096


class OnnxBackend:
    def __init__(self, graph: Path | bytes, pad_token_id: int, device: str | None = None) -> None:
        self.graph, self.pad_token_id = graph, pad_token_id
        try:
            self.session = open_session(graph, device)
        except HeatError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise CheckpointError(f"{graph!s:.300} is cut off or damaged ({error}). Export the model again.") from error
        self.name = self.session.get_modelmeta().custom_metadata_map.get("backend", "onnx")
        self.on_cpu = self.session.get_providers() == ["CPUExecutionProvider"]
        self._outputs = [output.name for output in self.session.get_outputs() if output.name in Outputs._fields]
        # A run computes the whole graph, so the part that is not wanted gets the least that it can work on.
        self._idle = {
            given.name: np.zeros(
                [size if isinstance(size, int) else 1 for size in given.shape],
                np.float32 if given.type == "tensor(float)" else np.int64,
            )
            for given in self.session.get_inputs()
        }
        for name in self._idle.keys() & {"attention_mask", "kept_mask", "encodes"}:
            self._idle[name].fill(1)
        self._encoded = lru_cache(_REMEMBERED_ASPECTS)(self._encode_name)

    def _run(self, outputs: list[str], inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
        return self.session.run(outputs, {name: inputs.get(name, idle) for name, idle in self._idle.items()})

    def _encode_name(self, ids: tuple[int, ...]) -> np.ndarray:
        """A name goes in as a text does. It goes alone, so that its vector never depends on the other names."""
        input_ids = np.array([ids], np.int64)
        return self._run(["embedded_vectors"], {"input_ids": input_ids, "attention_mask": np.ones_like(input_ids)})[0]

    def embed_aspects(self, aspect_ids: np.ndarray) -> dict[str, np.ndarray]:
        if "aspect_ids" in self._idle:
            parts = self._run([f"embedded_{part}" for part in _ASPECT_PARTS], {"aspect_ids": aspect_ids})
            return dict(zip(_ASPECT_PARTS, parts, strict=True))
        names = (tuple(row[row != self.pad_token_id].tolist()) or (self.pad_token_id,) for row in aspect_ids)
        return {"vectors": np.concatenate([self._encoded(name) for name in names])}

    def answer(self, inputs: Inputs, aspects: dict[str, np.ndarray]) -> Outputs:
        given = inputs._asdict() | aspects
        if inputs.kept_states is None:
            del given["kept_states"]
        else:
            del given["input_ids"]
            given |= {"kept_mask": given.pop("attention_mask"), "encodes": np.zeros(1, np.float32)}
        return Outputs(**dict(zip(self._outputs, self._run(self._outputs, given), strict=True)))


def _thread_count() -> int:
    """As many as torch uses, if it is in use, so that one setting rules both backends."""
    if torch := sys.modules.get("torch"):
        return torch.get_num_threads()
    if (given := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return int(given)
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return 0 if allowed in (None, os.cpu_count()) else allowed  # 0 is one for each physical core


def open_session(graph: Path | bytes, device: str | None) -> onnxruntime.InferenceSession:
    options, providers = onnxruntime.SessionOptions(), _providers(device)
    options.intra_op_num_threads = _thread_count()
    options.log_severity_level = 3
    # Idle threads that spin take the cores from the tokenizer between batches.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # On a CPU, the fused sum and layer norm is several times slower than its two parts.
    unfused = ["SkipLayerNormFusion"] if providers == ["CPUExecutionProvider"] else []
    return onnxruntime.InferenceSession(graph, options, providers=providers, disabled_optimizers=unfused)


def has_cuda() -> bool:
    return "CUDAExecutionProvider" in onnxruntime.get_available_providers()


def _providers(device: str | None) -> list[Any]:
    kind, _, index = (device or "").partition(":")
    if has_cuda() and kind in ("", "cuda"):
        return [("CUDAExecutionProvider", {"device_id": int(index or 0)}), "CPUExecutionProvider"]
    if kind not in ("", "cpu"):
        raise HeatError(
            f"This ONNX Runtime cannot use the device {device}. Use the backend torch, or for CUDA run: "
            "pip uninstall onnxruntime && pip install onnxruntime-gpu"
        )
    return ["CPUExecutionProvider"]


def read_parts(folder: Path) -> tuple[ModelSettings, NameEncoder]:
    """A model folder's settings and tokenizer, read without transformers."""
    settings = ModelSettings.of(json.loads((folder / "config.json").read_bytes()))
    try:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    except Exception as error:  # the library raises nothing narrower
        raise CheckpointError(f"{folder} has no readable tokenizer.json ({error}). Copy the model again.") from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # "[SEP]" in a review is text
    table = json.loads((folder / "tokenizer_config.json").read_bytes()).get("aspect_table")
    encoded = settings.aspect_encoding == "encoder"
    return settings, NameEncoder(tokenizer, settings.pad_token_id, table, encoded, settings.aspect_hints)


def open_export(folder: str | os.PathLike[str], device: str | None = None) -> BasePredictor:
    settings, names = read_parts(Path(folder))
    return BasePredictor(settings, names, OnnxBackend(Path(folder, "model.onnx"), settings.pad_token_id, device))
