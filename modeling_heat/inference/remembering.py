"""A predictor that caches its encoder's output, so that texts read for discovery are cheap to judge afterwards."""

from typing import Any, TypeVar

import numpy as np

from .backend import Backend, Inputs, Outputs

MAX_TOKENS = 120_000  # the size of the cache: 180 MB for the starter

Predicting = TypeVar("Predicting")


class _RememberingBackend:
    def __init__(self, backend: Backend) -> None:
        self.backend, self.name, self.on_cpu = backend, backend.name, backend.on_cpu
        self.states: dict[bytes, np.ndarray] = {}  # (tokens, E), by the passage's token ids
        self.tokens = 0

    def embed_aspects(self, aspect_ids: np.ndarray) -> Any:
        return self.backend.embed_aspects(aspect_ids)

    def answer(self, inputs: Inputs, aspects: Any) -> Outputs:
        mask = inputs.attention_mask.astype(bool)
        keys = [ids[real].tobytes() for ids, real in zip(inputs.input_ids, mask, strict=True)]
        if all(key in self.states for key in keys):
            real_states = np.concatenate([self.states[key] for key in keys])
            kept = np.zeros((*mask.shape, real_states.shape[1]), np.float32)
            kept[mask] = real_states
            return self.backend.answer(inputs._replace(kept_states=kept), aspects)
        outputs = self.backend.answer(inputs, aspects)
        if outputs.states is not None and self.tokens < MAX_TOKENS:
            self.states.update((key, row[real]) for key, row, real in zip(keys, outputs.states, mask, strict=True))
            self.tokens += int(mask.sum())
        return outputs


def remembering(predictor: Predicting) -> Predicting:
    """A copy of a predictor that keeps the encoder's states of the first passages that it reads."""
    copied: Any = object.__new__(type(predictor))
    vars(copied).update(vars(predictor))
    if not isinstance(copied.backend, _RememberingBackend):
        copied.backend = _RememberingBackend(copied.backend)
    return copied
