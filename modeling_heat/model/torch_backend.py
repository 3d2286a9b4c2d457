"""A `HeatModel` as the predictor's backend."""

from typing import Any

import numpy as np
import torch

from ..inference.backend import Inputs, Outputs
from .states import Pairs


class TorchBackend:
    name = "torch"

    def __init__(self, model: Any) -> None:
        self.model, self.device = model, model.device

    @property
    def on_cpu(self) -> bool:
        return self.device.type == "cpu"

    @torch.inference_mode()
    def embed_aspects(self, aspect_ids: np.ndarray) -> Any:
        return self.model.embed_aspects(torch.from_numpy(aspect_ids).to(self.device))

    @torch.inference_mode()
    def answer(self, inputs: Inputs, aspects: Any) -> Outputs:
        tensors: Any = (None if array is None else torch.from_numpy(array).to(self.device) for array in inputs)
        ids, mask, text, aspect, spans, floor, kept = tensors
        texts = self.model.encode(ids, mask, None if kept is None else kept.to(self.model.dtype))
        answers = self.model.answer(texts, aspects, Pairs(text, aspect), spans, floor)
        return Outputs(**{name: _array(tensor) for name, tensor in answers.items()})


def _array(tensor: torch.Tensor) -> np.ndarray:
    return (tensor.float() if tensor.is_floating_point() else tensor).cpu().numpy()
