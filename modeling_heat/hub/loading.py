"""Loading a model by name, as a predictor or a pipeline, on any backend. torch is imported only when it is needed."""

import hashlib
import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import CheckpointError, HeatError
from ..inference.onnx_backend import OnnxBackend, limit_torch_threads, read_parts
from ..inference.predictor import BasePredictor
from ..storage.checkpoint import ONNX_FILE, copy_record
from ..storage.choice import bundled_for_texts
from ..storage.folders import BACKENDS, BUNDLED, ModelName, bundled_name, model_folder
from ..storage.remote_code import EXPORT_CODE, copy_code

if TYPE_CHECKING:
    import torch

    from .pipeline_heat import AspectSentimentPipeline

    Device = str | int | torch.device | None

BUNDLED_GRAPH = "int8.onnx"  # holds no weights: it reads them from the checkpoint beside it
_KEPT_IN_A_WORKER = 4
_ANSWERS_DEPEND_ON = ("config.json", "tokenizer.json", "model*.safetensors", ONNX_FILE, BUNDLED_GRAPH)


class _Source(NamedTuple):
    """How to load a predictor again, on any machine."""

    model: str | None
    backend: str
    device: str | None
    revision: str | None
    threads: int | None = None
    bundled: str = "starter"  # if there is no `model`


class Predictor(BasePredictor):
    """The pipeline's call, `extract` and results, without transformers. It can be pickled."""

    folder: Path
    _source: _Source
    _stamp: list[tuple[int, int]]

    @classmethod
    def load(
        cls,
        model: ModelName = None,
        *,
        backend: str | None = None,
        device: "Device" = None,
        revision: str | None = None,
        threads: int | None = None,
    ) -> "Predictor":
        """Load a model, with the arguments of `modeling_heat.load`.

        By default a bundled model runs as int8 on the CPU, an export as it was exported, and any other checkpoint
        exactly, in PyTorch. `threads` is how many ONNX Runtime uses for one call; by default, all usable cores.
        """
        if threads is not None and not (isinstance(threads, int) and threads >= 1):
            raise HeatError(f"threads is {threads!r}; expected a whole number, 1 or more.")
        folder, device = model_folder(model, revision), _device_name(device)
        bundled = bundled_name(folder)
        backend = _choose_backend(folder, backend, "int8" if bundled and device in (None, "cpu") else "torch")
        if backend == "torch":
            loaded = _torch_pipeline(folder, device).predictor
            predictor = cls(loaded.settings, loaded.names, loaded.backend)
        else:
            settings, names = read_parts(folder)
            graph = _graph(folder, backend)
            predictor = cls(settings, names, OnnxBackend(graph, settings.pad_token_id, device, threads))

        predictor.folder, predictor._stamp = folder, _stamp(folder)
        if bundled:
            predictor._source = _Source(None, backend, device, None, threads, bundled)
        elif Path(str(model)).expanduser().is_dir():
            predictor._source = _Source(str(folder.resolve()), backend, device, None, threads)
        else:  # a Hub model's folder is named after its commit
            predictor._source = _Source(str(model), backend, device, folder.name, threads)
        return predictor

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle names the model, and each process that opens it loads the model once."""
        if _stamp(self.folder) != self._stamp:
            raise CheckpointError(f"{self.folder} has changed since it was loaded. Load it again to send it on.")
        return _reopen, (self._source, model_digest(self.folder))


def as_predictor(model: Any) -> BasePredictor:
    """From whatever a function's `model` argument may be: a name, a `Predictor` or a pipeline."""
    model = getattr(model, "predictor", model)
    return model if hasattr(model, "settings") else Predictor.load(model)


def statement_reader(model: Any, texts: Sequence[str]) -> BasePredictor:
    """That model if it reads statements, and else the bundled one for the languages of `texts`."""
    if model is not None and (predictor := as_predictor(model)).settings.statement_size:
        return predictor
    return Predictor.load(bundled_for_texts(texts))


def _model_files(folder: Path) -> list[Path]:
    return sorted(file for name in _ANSWERS_DEPEND_ON for file in folder.glob(name))


def _stamp(folder: Path) -> list[tuple[int, int]]:
    return [(file.stat().st_size, file.stat().st_mtime_ns) for file in _model_files(folder) if file.exists()]


def model_digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in _model_files(folder):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _reopen(source: _Source, digest: str) -> Predictor:
    return _load_once(source, digest, os.getpid())  # a forked worker has its parent's cache, but not its threads


@lru_cache(_KEPT_IN_A_WORKER)
def _load_once(source: _Source, digest: str, process: int) -> Predictor:
    model = source.model or BUNDLED[source.bundled]
    predictor = Predictor.load(
        model, backend=source.backend, device=source.device, revision=source.revision, threads=source.threads
    )
    if model_digest(predictor.folder) != digest:
        raise CheckpointError(f"{predictor.folder} is not the model that was pickled. Give each worker the same one.")
    return predictor


def _device_name(device: "Device") -> str | None:
    """`cpu` for -1 and `cuda:1` for 1, as transformers takes them."""
    name = None if device is None else str(device)
    if name and name.lstrip("-").isdecimal():
        return "cpu" if name == "-1" else f"cuda:{name}"
    return "cpu" if name == "cpu:0" else name


def _choose_backend(folder: Path, backend: str | None, default: str) -> str:
    if backend not in (None, *BACKENDS):
        raise HeatError(f"Unknown backend {backend!r}. Choose one of {', '.join(BACKENDS)}.")
    if (folder / ONNX_FILE).is_file():
        if backend == "torch":
            raise HeatError(f"{folder} is an ONNX export. Use the backend onnx, or the checkpoint it was made from.")
        return "onnx"
    if not any(folder.glob("*.safetensors")):
        raise CheckpointError(f"{folder} has no model.safetensors. Copy or download the model again.")
    return backend or default


def _graph(folder: Path, backend: str) -> Path | bytes:
    """An export's graph, a bundled model's, or one made on the spot."""
    if (folder / ONNX_FILE).is_file():
        return folder / ONNX_FILE
    if backend == "int8" and bundled_name(folder):
        return folder / BUNDLED_GRAPH
    from ..exporting.graph import trace_graph
    from ..exporting.quantization import quantized
    from ..model.modeling_heat import HeatModel

    graph = trace_graph(HeatModel.from_pretrained(folder))
    return (quantized(graph) if backend == "int8" else graph).SerializeToString()


def _torch_pipeline(folder: Path, device: "Device") -> "AspectSentimentPipeline":
    import torch

    from ..model.modeling_heat import HeatModel
    from ..model.tokenization_heat import HeatTokenizer
    from .pipeline_heat import AspectSentimentPipeline

    limit_torch_threads()
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    try:
        index = int(device) if isinstance(device, str) and device.lstrip("-").isdecimal() else device
        named = (accelerator or "cpu") if index is None else "cpu" if index == -1 else index
        place = torch.empty(0, device=named).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise HeatError(f"The device {device!r} is not available here. Use 'cpu', or leave it out.") from error
    return AspectSentimentPipeline(
        HeatModel.from_pretrained(folder), HeatTokenizer.from_pretrained(folder), device=place
    )


class OnnxModel:
    """What a transformers pipeline takes for its model, when ONNX Runtime runs the network."""

    def __init__(self, predictor: Predictor) -> None:
        import torch

        from ..model.configuration_heat import HeatConfig

        self.predictor, self.name_or_path = predictor, str(predictor.folder)
        self.config, self.device = HeatConfig.from_pretrained(predictor.folder), torch.device("cpu")

    @property
    def backend(self) -> Any:
        return self.predictor.backend

    def save_pretrained(self, folder: Path, max_shard_size: Any = None) -> None:
        if not (graph := self.predictor.folder / ONNX_FILE).is_file():
            raise HeatError("This model was exported on the spot. To keep an export, run `heat-absa export`.")
        self.config.save_pretrained(folder)
        (folder / ONNX_FILE).write_bytes(graph.read_bytes())
        copy_code(folder, EXPORT_CODE)
        copy_record(self.predictor.folder, folder)


def load(
    model: ModelName = None, *, backend: str | None = None, device: "Device" = None, revision: str | None = None
) -> "AspectSentimentPipeline":
    """The aspect-sentiment pipeline for a model.

    Args:
        model: A folder, a Hub id, or `multilingual`. By default, the bundled starter, which reads English.
        backend: `torch`, `onnx` or `int8`. By default `onnx` for an exported folder, and `torch` for others.
            With the last two, a checkpoint that has not been exported is exported on the spot.
        device: Such as `cpu` or `cuda:1`. By default a GPU, if there is one.
        revision: A branch, tag or commit of a Hub model.
    """
    from ..model.tokenization_heat import HeatTokenizer
    from .pipeline_heat import AspectSentimentPipeline

    folder = model_folder(model, revision)
    if (backend := _choose_backend(folder, backend, "torch")) == "torch":
        return _torch_pipeline(folder, device)
    predictor = Predictor.load(model, backend=backend, device=device, revision=revision)
    return AspectSentimentPipeline(OnnxModel(predictor), HeatTokenizer.from_pretrained(folder))
