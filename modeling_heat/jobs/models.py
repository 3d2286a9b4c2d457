"""The models of a run, loaded to use all the cores."""

from collections.abc import Callable
from typing import Any

from ..inference.predictor import BasePredictor
from ..inference.remembering import remembering
from ..storage.folders import ModelName, model_settings
from .threads import ThreadedPredictor

MAX_THREADS = 8  # tokenizing and decoding hold the GIL, which limits what more threads can gain


class Models:
    """The user's model, and a bundled one if that model reads no statements. Only what is needed is loaded.

    Args:
        model: The one that the user named, if any.
        bundled: The bundled model for the file's languages. None for the starter.
        verdicts: Whether any are wanted, or only statements.
        check: Called before each batch. What it raises stops the work.

    Attributes:
        main: The `Predictor` that gives the verdicts or, if none are wanted, the statements.
        predictor, reader: Threaded, for verdicts and for statements. They are one object if one model gives both.
    """

    def __init__(
        self,
        model: ModelName,
        bundled: ModelName,
        backend: str | None,
        device: str | None,
        verdicts: bool,
        check: Callable[[], None] = lambda: None,
    ) -> None:
        # ONNX Runtime is slow to import, and a mistake in the input is refused without it.
        from ..hub.loading import Predictor
        from ..inference.onnx_backend import usable_cores

        self._loaded: list[Any] = []
        model = bundled if model is None else model
        reads_statements = model_settings(model).statement_size
        if verdicts or reads_statements:
            self._loaded.append(Predictor.load(model, backend=backend, device=device, threads=1))
        if not reads_statements:
            self._loaded.append(Predictor.load(bundled, threads=1))
        threaded = [ThreadedPredictor(one, min(usable_cores(), MAX_THREADS), check) for one in self._loaded]
        self.main = self._loaded[0]
        self.predictor: BasePredictor | None = threaded[0] if verdicts else None
        self.reader: BasePredictor = threaded[-1]

    def remember(self) -> None:
        """From now on, the reader encodes a passage once, however often it is asked about it."""
        is_one_model, self.reader = self.predictor is self.reader, remembering(self.reader)
        if is_one_model:
            self.predictor = self.reader

    def digest(self) -> str:
        """Of all that the models' answers depend on."""
        from ..hub.loading import model_digest

        return " ".join(f"{one.backend.name} {model_digest(one.folder)}" for one in self._loaded)
