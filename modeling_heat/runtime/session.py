"""An exported model on ONNX Runtime, with the two methods that the pipeline calls."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from torch import Tensor

from ..configuration_heat import HeatConfig
from ..errors import CheckpointError, HeatError
from ..loading import ONNX_FILE
from ..modeling_heat import Answers, Aspects, HeatModel

_BATCH_INPUTS = ("input_ids", "attention_mask", "text_index", "aspect_index", "spans", "floor")


class OnnxModel:
    device = torch.device("cpu")  # where its inputs belong, whichever provider runs it

    def __init__(self, file: Path, config: HeatConfig, device: torch.device | None = None) -> None:
        self.config, self.file, self.name_or_path = config, file, str(file.parent)
        try:
            self.session = open_session(file, device)
        except HeatError:
            raise
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise CheckpointError(f"{file} is cut off or damaged ({error}). Export the model again.") from error
        shapes = {one.name: one.shape for one in self.session.get_inputs()}
        names = [one.name for one in self.session.get_outputs()]
        self._aspect_outputs, self._answer_outputs = names[:2], names[2:]

        def smallest(name: str, dtype: Any) -> np.ndarray:
            return np.zeros([size if isinstance(size, int) else 1 for size in shapes[name]], dtype)

        # What the half of the graph that is not wanted is given to work on.
        self._idle = {
            name: smallest(name, np.float32 if name in (*Aspects._fields, "floor") else np.int64) for name in shapes
        }
        self._idle["attention_mask"] += 1

    @classmethod
    def open(cls, folder: Path, device: torch.device | None) -> "OnnxModel":
        """An exported folder, or a checkpoint exported on the spot."""
        if (folder / ONNX_FILE).is_file():
            return cls(folder / ONNX_FILE, HeatConfig.from_pretrained(folder), device)
        from .graph import write_graph

        model = HeatModel.from_pretrained(folder)
        with tempfile.TemporaryDirectory() as scratch:
            write_graph(model, Path(scratch, ONNX_FILE))
            return cls(Path(scratch, ONNX_FILE), model.config, device)

    def _run(self, outputs: list[str], inputs: dict[str, Tensor]) -> list[Tensor]:
        feed = {name: inputs[name].numpy() if name in inputs else idle for name, idle in self._idle.items()}
        return [torch.from_numpy(array) for array in self.session.run(outputs, feed)]

    def embed_aspects(self, aspect_ids: Tensor) -> Aspects:
        return Aspects(*self._run(self._aspect_outputs, {"aspect_ids": aspect_ids}))

    def answer(self, input_ids: Tensor, attention_mask: Tensor, aspects: Aspects, *pairs: Tensor) -> Answers:
        batch = dict(zip(_BATCH_INPUTS, (input_ids, attention_mask, *pairs), strict=True))
        return Answers(*self._run(self._answer_outputs, batch | aspects._asdict()))

    def save_pretrained(self, folder: Path) -> None:
        if not self.file.is_file():
            raise HeatError("This model was exported on the spot. To keep an export, run `heat-absa export`.")
        self.config.save_pretrained(folder)
        shutil.copyfile(self.file, folder / ONNX_FILE)


def open_session(file: Path, device: torch.device | None) -> onnxruntime.InferenceSession:
    options, providers = onnxruntime.SessionOptions(), _providers(device)
    options.intra_op_num_threads = torch.get_num_threads()  # so that one setting rules both backends
    options.log_severity_level = 3
    # Idle threads that spin take the cores from the tokenizer between batches.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # On a CPU, the fused sum and layer norm is several times slower than its two parts.
    unfused = ["SkipLayerNormFusion"] if providers == ["CPUExecutionProvider"] else []
    return onnxruntime.InferenceSession(file, options, providers=providers, disabled_optimizers=unfused)


def _providers(device: torch.device | None) -> list[Any]:
    has_cuda = "CUDAExecutionProvider" in onnxruntime.get_available_providers()
    if has_cuda and (device is None or device.type == "cuda"):
        return [("CUDAExecutionProvider", {"device_id": (device and device.index) or 0}), "CPUExecutionProvider"]
    if device is not None and device.type != "cpu":
        raise HeatError(f"This ONNX Runtime cannot use {device}. Install onnxruntime-gpu, or use the backend torch.")
    return ["CPUExecutionProvider"]
