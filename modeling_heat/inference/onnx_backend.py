"""An exported model on ONNX Runtime, without torch. A copy of this file is saved with each export."""

import json
import math
import os
import sys
import warnings
from contextlib import suppress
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
_CPU = ["CPUExecutionProvider"]
_OWN_GROUPS, _ALL_GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


class OnnxBackend:
    def __init__(
        self, graph: Path | bytes, pad_token_id: int, device: str | None = None, threads: int | None = None
    ) -> None:
        self.pad_token_id = pad_token_id
        self.session = open_session(graph, device, threads)
        self.name = self.session.get_modelmeta().custom_metadata_map.get("backend", "onnx")
        self.on_cpu = self.session.get_providers() == _CPU
        self._outputs = [output.name for output in self.session.get_outputs() if output.name in Outputs._fields]
        # A run needs every input of the graph, so the inputs that a call does not use get the smallest valid arrays.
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
        """Encode an aspect's name like a text. Each name runs alone, so its vector never depends on the others."""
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


def _cpu_quota() -> float:
    """The cores' worth of time that Linux control groups grant this process, as `docker run --cpus` sets it."""
    quotas = [math.inf]
    groups = _OWN_GROUPS.read_text(errors="replace").splitlines() if _OWN_GROUPS.is_file() else []
    for _, controllers, path in (group.split(":", 2) for group in groups):
        files = ("cpu.cfs_quota_us", "cpu.cfs_period_us") if controllers else ("cpu.max",)  # version 1, or version 2
        own = Path(path.lstrip("/"))
        for group in (own, *own.parents):  # a parent's quota holds for its children too
            with suppress(OSError, ValueError):  # no such file, or the quota is "max"
                folder = _ALL_GROUPS / controllers / group
                quota, period = map(int, " ".join((folder / file).read_text() for file in files).split())
                quotas.append(quota / period if quota > 0 else math.inf)
    return min(quotas)


def usable_cores() -> int:
    """`OMP_NUM_THREADS` if it is set. Otherwise the cores that this process may run on, within its CPU quota."""
    if (given := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(given):
        return int(given)
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return math.ceil(min(allowed, _cpu_quota()))


def limit_torch_threads() -> None:
    """torch starts a thread for each of the machine's cores, even in a container that may use only two."""
    if (torch := sys.modules.get("torch")) and torch.get_num_threads() > _cpu_quota():
        torch.set_num_threads(usable_cores())


def _thread_count() -> int:
    """No more than torch uses, if it is imported, so that `torch.set_num_threads` limits both backends."""
    cores = usable_cores()
    if torch := sys.modules.get("torch"):
        return min(torch.get_num_threads(), cores)
    return 0 if cores == os.cpu_count() and "OMP_NUM_THREADS" not in os.environ else cores  # 0: each physical core


def open_session(graph: Path | bytes, device: str | None, threads: int | None = None) -> onnxruntime.InferenceSession:
    """A session on that device. A graph with int8 matrices stays on the CPU, as CUDA lacks most of its operators."""
    providers = _providers(device)
    if providers != _CPU and b"MatMulInteger" in (graph.read_bytes() if isinstance(graph, Path) else graph):
        providers = _CPU
        if device:
            warnings.warn(f"An int8 model runs on the CPU. For {device}, use the backend torch or onnx.", stacklevel=2)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or _thread_count()
    options.log_severity_level = 3
    # Idle threads that spin take the cores from the tokenizer between batches.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # On a CPU, the fused sum and layer norm is several times slower than its two parts.
    unfused = ["SkipLayerNormFusion"] if providers == _CPU else []
    if isinstance(graph, Path) and (checkpoint := graph.with_name("model.safetensors")).is_symlink():
        # A bundled model's graph reads its weights from this file, and ONNX Runtime follows no link out of the folder.
        weights = checkpoint.read_bytes()
        options.add_external_initializers_from_files_in_memory([checkpoint.name], [weights], [len(weights)])
    try:
        return onnxruntime.InferenceSession(graph, options, providers=providers, disabled_optimizers=unfused)
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        name = graph if isinstance(graph, Path) else "The exported graph"
        raise CheckpointError(f"{name} is cut off or damaged ({error}). Copy or export the model again.") from error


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
    return _CPU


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
