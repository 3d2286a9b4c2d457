"""Writing a model folder so that a kill loses nothing, and reading one whole or not at all."""

import ctypes
import os
import re
import shutil
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .endpoint import keep_users_own, write_endpoint
from .errors import CheckpointError

RUN_FILE = "training_run.json"
ONNX_FILE = "model.onnx"
_SIBLING = re.compile(r"^\s*from \.(\w+) import", re.MULTILINE)
_WEIGHTS = re.compile(r"model(-\d+-of-\d+)?\.safetensors(\.index\.json)?|model\.onnx")


def code_files(entry: str = "modeling_heat") -> set[Path]:
    """The source files with which a machine that lacks this package runs the module `entry`."""
    files, pending = set(), [entry, "request_body"]
    while pending:
        if (file := Path(__file__).with_name(f"{pending.pop()}.py")) not in files:
            files.add(file)
            pending += _SIBLING.findall(file.read_text(encoding="utf-8"))
    return {file for file in files if file.name != "handler.py"}  # that one may be the user's own


def copy_code(folder: Path, entry: str = "modeling_heat") -> None:
    for source in code_files(entry):
        shutil.copyfile(source, folder / source.name)
    write_endpoint(folder, entry)


@contextmanager
def replacing_folder(destination: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield an empty folder whose files, once all written, replace their namesakes in `destination`.

    Other files there are kept. On Linux the change is one atomic exchange of folders. Where that cannot
    be done (another system, a mount point, the working directory) the finished files are renamed in turn.
    """
    target = Path(destination).resolve()
    if target.exists() and not target.is_dir():
        raise CheckpointError(f"{destination} is a file. Give a folder to save the model in.")
    target.mkdir(parents=True, exist_ok=True)
    beside = not (target.is_mount() or Path.cwd().is_relative_to(target)) and os.access(target.parent, os.W_OK)
    staged = (target.parent if beside else target) / f".{target.name}.saving-{uuid.uuid4().hex[:8]}"
    staged.mkdir()
    try:
        yield staged
        keep_users_own(staged, target)
        written = sorted(entry.name for entry in staged.iterdir())
        for name in written:
            if (staged / name).is_file():
                (staged / name).chmod(staged.stat().st_mode & 0o666)  # safetensors writes for the owner alone
                with open(staged / name, "rb+") as file:
                    os.fsync(file.fileno())
        old = [entry.name for entry in target.iterdir() if entry.name not in written]
        stale = [name for name in old if _WEIGHTS.fullmatch(name)] if any(map(_WEIGHTS.fullmatch, written)) else []
        if not (beside and _exchange(staged, target, keep=set(old) - set(stale))):
            for name in written:
                os.replace(staged / name, target / name)
            for name in stale:
                (target / name).unlink()
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def _exchange(staged: Path, target: Path, keep: set[str]) -> bool:
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    if rename is None:
        return False
    try:
        for name in keep:
            if (target / name).is_dir() and not (target / name).is_symlink():
                shutil.copytree(target / name, staged / name, symlinks=True, copy_function=os.link)
            else:
                os.link(target / name, staged / name, follow_symlinks=False)
        shutil.copymode(target, staged)
    except OSError:  # a file system without hard links
        return False
    at_cwd, exchange = -100, 2
    return bool(rename(at_cwd, os.fsencode(staged), at_cwd, os.fsencode(target), exchange) == 0)


def load_whole(load: Callable[..., Any], name: Any, *args: Any, **kwargs: Any) -> tuple[Any, dict[str, Any]]:
    """Call transformers' loader, refusing what it would otherwise fill with random weights."""
    fix = "Copy or download the model again."
    try:
        model, report = load(name, *args, **{"use_safetensors": True, **kwargs, "output_loading_info": True})
    except Exception as error:
        if type(error).__name__ == "SafetensorError":
            raise CheckpointError(f"The weights file of {name} is cut off or damaged ({error}). {fix}") from error
        if isinstance(error, RuntimeError) and "mismatch" in str(error):
            raise CheckpointError(
                f"The weights of {name} do not have the shapes in its config. {fix} "
                "To change its labels, adapt it with `heat-absa train --model`."
            ) from error
        raise
    if missing := sorted(report["missing_keys"]):
        raise CheckpointError(f"{name} lacks {len(missing)} of its weights, such as {missing[0]}. {fix}")
    return model, report
