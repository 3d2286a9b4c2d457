"""Writing a model folder so that a kill loses nothing, and reading one whole or not at all."""

import ctypes
import errno
import filecmp
import glob
import os
import re
import shutil
import sys
import uuid
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..errors import CheckpointError
from .remote_code import code_file_names, keep_users_own

RUN_FILE = "training_run.json"
CARD_FILE = "README.md"
ONNX_FILE = "model.onnx"
_WEIGHTS = re.compile(r"model(-\d+-of-\d+)?\.safetensors(\.index\.json)?|model\.onnx")
_OUR_CARD = re.compile(rb"---\r?\n(?:(?!---).*\n)*?- heat\r?\n")  # its metadata has our tag
_LOCK = "lock"


def copy_record(source: Path, folder: Path) -> None:
    """The record says which data's licences bind the weights, so it goes where they go."""
    if (source / RUN_FILE).is_file():
        shutil.copyfile(source / RUN_FILE, folder / RUN_FILE)


def left_over(old: Collection[str], written: Collection[str]) -> set[str]:
    """Of the `old` files of a folder or repository, those of an earlier model that the `written` ones leave behind."""
    if not (any(map(_WEIGHTS.fullmatch, old)) and any(map(_WEIGHTS.fullmatch, written))):
        return set()
    ours = {RUN_FILE, *code_file_names()}
    return {name for name in old if name in ours or _WEIGHTS.fullmatch(name)} - set(written)


def _stale(target: Path, staged: Path) -> set[str]:
    """What `left_over` gives, and our card. The same weights saved again keep their card and their record."""
    old, written = os.listdir(target), os.listdir(staged)
    stale, weights = left_over(old, written), list(filter(_WEIGHTS.fullmatch, written))
    if all(name in old and filecmp.cmp(target / name, staged / name, shallow=False) for name in weights):
        return stale - {RUN_FILE}
    if CARD_FILE in old and CARD_FILE not in written and any(map(_WEIGHTS.fullmatch, old)):
        return stale | {CARD_FILE} if _OUR_CARD.match((target / CARD_FILE).read_bytes()) else stale
    return stale


@contextmanager
def os_errors(path: str | os.PathLike[str]) -> Iterator[None]:
    """Raise a failed write as the `OSError` that it is. safetensors, tokenizers and torch each have their own."""
    try:
        yield
    except Exception as error:
        if number := re.search(r"\(os error (\d+)\)", str(error)):
            raise OSError(int(number[1]), os.strerror(int(number[1])), os.fspath(path)) from error
        if isinstance(error, RuntimeError) and re.search("file write failed|unexpected pos", str(error)):
            raise OSError(errno.ENOSPC, "A file could not be written whole", os.fspath(path)) from error
        raise


@contextmanager
def holding(lock: Path) -> Iterator[bool]:
    """Take the lock, and yield whether it was free. The system releases it if the process is killed."""
    from filelock import FileLock, Timeout  # slow to import, and prediction needs none

    try:
        held = FileLock(lock).acquire(blocking=False)
    except Timeout:
        yield False
        return
    with held:
        try:
            yield True
        finally:
            with suppress(OSError):
                lock.unlink()


def _clear_killed_saves(target: Path) -> None:
    for place in (target.parent, target):
        for scratch in place.glob(f".{glob.escape(target.name)}.saving-{'[0-9a-f]' * 8}"):
            with suppress(OSError), holding(scratch / _LOCK) as abandoned:
                if abandoned:
                    shutil.rmtree(scratch)


@contextmanager
def replacing_folder(destination: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield an empty folder whose files, once all written, replace their namesakes in `destination`.

    What is left of another model there is removed, and the user's own files are kept. On Linux the change is one atomic
    exchange of folders. Where that cannot be done (another system, a mount point, the working directory) the finished
    files are renamed in turn.
    """
    target = Path(destination).resolve()
    if target.exists() and not target.is_dir():
        raise CheckpointError(f"{destination} is a file. Give a folder to save the model in.")
    target.mkdir(parents=True, exist_ok=True)
    _clear_killed_saves(target)
    beside = not (os.path.ismount(target) or Path.cwd().is_relative_to(target)) and os.access(target.parent, os.W_OK)
    scratch = (target.parent if beside else target) / f".{target.name}.saving-{uuid.uuid4().hex[:8]}"
    try:
        scratch.mkdir()
        with holding(scratch / _LOCK), os_errors(destination):
            (staged := scratch / "files").mkdir()
            yield staged
            keep_users_own(staged, target)
            _publish(staged, target, atomic=beside)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _publish(staged: Path, target: Path, atomic: bool) -> None:
    written = sorted(os.listdir(staged))
    for name in written:
        if (staged / name).is_file():
            (staged / name).chmod(staged.stat().st_mode & 0o666)  # safetensors writes for the owner alone
            with open(staged / name, "rb+") as file:
                os.fsync(file.fileno())
    stale = _stale(target, staged)
    if not (atomic and _exchange(staged, target, keep=set(os.listdir(target)) - set(written) - stale)):
        for name in written:
            os.replace(staged / name, target / name)
        for name in stale:
            (target / name).unlink()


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
