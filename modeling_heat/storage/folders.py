"""Finding a model's folder on this machine from its name."""

import json
import os
from pathlib import Path

from ..errors import CheckpointError, HeatError, InputTypeError
from ..inference.settings import ModelSettings
from .checkpoint import finish_killed_save

STARTER = Path(__file__).parents[1] / "starter"
BUNDLED = {"starter": STARTER, "multilingual": STARTER.with_name("multilingual")}
BUNDLED_TITLES = {"starter": "the heat-absa starter", "multilingual": "the heat-absa multilingual model"}
BACKENDS = ("torch", "onnx", "int8")

ModelName = str | os.PathLike[str] | None


def model_folder(model: ModelName, revision: str | None = None) -> Path:
    """The local folder of a model: a bundled one's, the one named, or a Hub model's in the cache."""
    if not isinstance(model, str | os.PathLike | None):
        raise InputTypeError(f"The model is a {type(model).__name__}. Give its folder, or a Hub id.")
    bundled = BUNDLED.get("starter" if model is None else str(model))
    if model is not None and Path(model).is_dir():  # the user's own folder of that name wins
        bundled = None
    if bundled and revision is None:
        return bundled
    name = str(bundled or os.fspath(model or ""))
    folder = Path(name).expanduser()
    if not folder.is_dir():
        if folder.exists() or name.count("/") != 1 or name.startswith((".", "/", "~")):
            raise CheckpointError(f"{name} is not a folder. Give a model's folder, or a Hub id such as org/name.")
        folder = _download(name, revision)
    elif revision is not None:
        raise HeatError(f"{name} is a folder, which has no revisions. Leave out the revision.")
    finish_killed_save(folder)
    for link in filter(Path.is_symlink, folder.iterdir()):
        if link.name.startswith(("config.", "tokenizer", "model")) and not link.exists():
            raise CheckpointError(
                f"{link} is a symbolic link to {link.readlink()}, which does not exist. "
                "Copy the model again with the files that its links point to (cp -RL)."
            )
    for file in ("config.json", "tokenizer_config.json", "tokenizer.json"):
        try:
            content = json.loads((folder / file).read_bytes())
        except (OSError, ValueError) as error:
            raise CheckpointError(f"{name} has no readable {file}. Give a complete HEAT model folder.") from error
        if file == "config.json" and content.get("model_type") != "heat":
            raise CheckpointError(f"{name} is a {content.get('model_type')!r} model. Give a HEAT checkpoint.")
    return folder


def bundled_name(folder: Path) -> str | None:
    """`starter` or `multilingual`, if the folder is one of theirs."""
    return next((name for name, own in BUNDLED.items() if own.resolve() == folder.resolve()), None)


def model_settings(model: ModelName) -> ModelSettings:
    return ModelSettings.of(json.loads((model_folder(model) / "config.json").read_bytes()))


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    wanted = ["*.json", "*.safetensors", "model.onnx"]
    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=wanted, ignore_patterns="*/*"))
    except Exception as error:  # the client's network errors share no base class with its others
        raise CheckpointError(
            f"{name} is not a folder here, and the Hub did not provide it ({str(error).splitlines()[0]}). "
            "Check the name and the connection; for a private model, run `hf auth login`."
        ) from error
