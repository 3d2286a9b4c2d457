"""A predictor that shares a list of texts among threads, and can be stopped between two batches.

ONNX Runtime's own threads gain little on batches as small as ours. But it releases the GIL, so several Python threads
can each run a one-thread session, and one can tokenize or decode while the others run the network.
"""

import math
import sys
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from ..inference.backend import Backend, Inputs, Outputs
from ..inference.names import Aspect
from ..inference.predictor import BasePredictor, SentenceScores

_SLICE_CHARACTERS = 12_000  # a few tenths of a second's work, so that the threads finish close together
_SWITCH_SECONDS = 0.0002


class _StoppableBackend:
    def __init__(self, backend: Backend, check: Callable[[], None]) -> None:
        self.backend, self.check, self.name, self.on_cpu = backend, check, backend.name, backend.on_cpu

    def embed_aspects(self, aspect_ids: np.ndarray) -> Any:
        return self.backend.embed_aspects(aspect_ids)

    def answer(self, inputs: Inputs, aspects: Any) -> Outputs:
        self.check()
        return self.backend.answer(inputs, aspects)


class ThreadedPredictor(BasePredictor):
    """Its methods take lists. The slices do not depend on the number of threads, so neither do the results.

    PyTorch and GPUs do best with large batches and share the work themselves, so they get one list at a time, whole.

    Args:
        check: Called before each batch. What it raises ends the call.
    """

    def __init__(self, predictor: BasePredictor, threads: int, check: Callable[[], None]) -> None:
        super().__init__(predictor.settings, predictor.names, _StoppableBackend(predictor.backend, check))
        self._splits = self.backend.on_cpu and self.backend.name != "torch"
        self._pool = ThreadPoolExecutor(threads if self._splits else 1)

    def read(self, inputs: Any, aspects: Any = None, **options: Any) -> Any:
        return self._map(partial(super().read, aspects=aspects, **options), inputs)

    def read_fully(self, inputs: Any, aspects: Any = None, **options: Any) -> Any:
        return self._map(partial(super().read_fully, aspects=aspects, **options), inputs)

    def sentence_scores(self, inputs: list[Any], aspects: list[Aspect]) -> SentenceScores:
        slices, score = self._slices(inputs), super().sentence_scores
        parts = list(self._pool.map(lambda rows: score([inputs[row] for row in rows], aspects), slices))
        parts = [part._replace(owner=rows[part.owner]) for rows, part in zip(slices, parts, strict=True)]
        joined = SentenceScores(*map(np.concatenate, zip(*parts, strict=True)))
        order = np.argsort(joined.owner, kind="stable")
        return SentenceScores(*(column[order] for column in joined))

    def _map(self, read: Callable[[list[Any]], list[Any]], inputs: list[Any]) -> list[Any]:
        """A text that comes several times is read once, and its copies share the reading."""
        distinct = list({_key(item): item for item in inputs}.values())
        slices = [[distinct[row] for row in rows] for rows in self._slices(distinct)]
        found: dict[Hashable, Any] = {}
        for items, readings in zip(slices, self._pool.map(read, slices), strict=True):
            found.update(zip(map(_key, items), readings, strict=True))
        return [found[_key(item)] for item in inputs]

    def _slices(self, inputs: list[Any]) -> list[np.ndarray]:
        """Positions, in slices of about equal work. Texts of similar length stay together, as they share batches."""
        lengths = np.array([len(item if isinstance(item, str) else item["text"]) for item in inputs], int)
        if not self._splits or lengths.sum() <= _SLICE_CHARACTERS:
            return [np.arange(len(inputs))]
        order = np.argsort(-lengths, kind="stable")
        count = 2 * math.ceil(lengths.sum() / (2 * _SLICE_CHARACTERS))  # even, for two cores
        ends = np.searchsorted(np.cumsum(lengths[order]), np.arange(1, count) * lengths.sum() / count, "right")
        return [rows for rows in np.split(order, ends) if len(rows)]


def _key(item: Any) -> Hashable:
    return item if isinstance(item, str) else tuple(item.items())


@contextmanager
def quick_switching() -> Iterator[None]:
    """By default, a thread that comes back from the network waits 5 ms for the GIL: about as long as a batch takes."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(min(interval, _SWITCH_SECONDS))
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
