"""`load`: a model's name to a ready pipeline, on either backend."""

import json
import os
from pathlib import Path

import torch
from huggingface_hub import snapshot_download

from .configuration_heat import HeatConfig
from .errors import CheckpointError, HeatError, InputTypeError
from .modeling_heat import HeatModel
from .pipeline_heat import AspectSentimentPipeline
from .tokenization_heat import HeatTokenizer

STARTER = Path(__file__).with_name("starter")
ONNX_FILE = "model.onnx"
BACKENDS = ("torch", "onnx")

ModelName = str | os.PathLike[str] | None


def model_folder(model: ModelName, revision: str | None = None) -> Path:
    """The local folder of a model: the starter's, the one named, or a Hub model's in the cache."""
    if not isinstance(model, str | os.PathLike | None):
        raise InputTypeError(f"The model is a {type(model).__name__}. Give its folder, or a Hub id.")
    name = os.fspath(STARTER if model is None or (model == "starter" and not Path(model).is_dir()) else model)
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if folder.exists() or name.count("/") != 1 or name.startswith((".", "/", "~")):
            raise CheckpointError(f"{name} is not a folder. Give a model's folder, or a Hub id such as org/name.")
        try:
            patterns = ["*.json", "*.safetensors", ONNX_FILE]
            folder = Path(snapshot_download(name, revision=revision, allow_patterns=patterns))
        except Exception as error:  # the client's network errors share no base class with its others
            raise CheckpointError(
                f"{name} is not a folder here, and the Hub did not provide it ({str(error).splitlines()[0]}). "
                "Check the name and the connection; for a private model, run `hf auth login`."
            ) from error
    elif revision is not None:
        raise HeatError(f"{name} is a folder, which has no revisions. Leave out the revision.")
    for file in ("config.json", "tokenizer_config.json", "tokenizer.json"):
        try:
            content = json.loads((folder / file).read_bytes())
        except (OSError, ValueError) as error:
            raise CheckpointError(f"{name} has no readable {file}. Give a complete HEAT model folder.") from error
        if file == "config.json" and content.get("model_type") != HeatConfig.model_type:
            raise CheckpointError(f"{name} is a {content.get('model_type')!r} model. Give a HEAT checkpoint.")
    return folder


def _device(device: str | int | torch.device | None) -> torch.device:
    if device is None:
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        index = int(device) if isinstance(device, str) and device.lstrip("-").isdecimal() else device
        return torch.empty(0, device="cpu" if index == -1 else index).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise HeatError(f"The device {device!r} is not available here. Use 'cpu', or leave it out.") from error


def load(
    model: ModelName = None,
    *,
    backend: str | None = None,
    device: str | int | torch.device | None = None,
    revision: str | None = None,
) -> AspectSentimentPipeline:
    """The aspect-sentiment pipeline for a model.

    Args:
        model: A folder or a Hub id. By default, the bundled starter.
        backend: `torch` or `onnx`. By default `onnx` for an exported folder, and `torch` for others.
            With `onnx`, a checkpoint that has not been exported is exported on the spot.
        device: Such as `cpu` or `cuda:1`. By default a GPU, if there is one.
        revision: A branch, tag or commit of a Hub model.
    """
    if backend not in (None, *BACKENDS):
        raise HeatError(f"Unknown backend {backend!r}. Choose {' or '.join(BACKENDS)}.")
    folder = model_folder(model, revision)
    exported = (folder / ONNX_FILE).is_file()
    if exported and backend == "torch":
        raise HeatError(f"{model} is an ONNX export. Use the backend onnx, or the checkpoint that it was made from.")
    if not exported and not any(folder.glob("*.safetensors")):
        raise CheckpointError(f"{model} has no model.safetensors. Copy or download the model again.")
    tokenizer = HeatTokenizer.from_pretrained(folder)
    if exported or backend == "onnx":
        from .runtime.session import OnnxModel

        runner = OnnxModel.open(folder, None if device is None else _device(device))
        return AspectSentimentPipeline(runner, tokenizer, device="cpu")
    return AspectSentimentPipeline(HeatModel.from_pretrained(folder), tokenizer, device=_device(device))
