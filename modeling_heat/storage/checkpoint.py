"""Writing a model folder so that a kill loses nothing, and reading one whole or not at all.

A save has two steps. It writes the new files in a hidden folder inside the model's, and renames that folder to `.saved`
once they are complete. Then it moves them into place, with `config.json` removed first and put back last, so that
nothing can load a mix of two models. If it is killed while moving them, the next load or save moves the rest.
"""

import errno
import filecmp
import json
import os
import re
import shutil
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
_LOCK, _SAVED, _STALE_LIST = ".saving.lock", ".saved", ".stale.json"


def copy_record(source: Path, folder: Path) -> None:
    """Copy the training record. It names the data whose licences bind the weights, so it stays with them."""
    if (source / RUN_FILE).is_file():
        shutil.copyfile(source / RUN_FILE, folder / RUN_FILE)


def left_over(old: Collection[str], written: Collection[str]) -> set[str]:
    """The `old` files of a folder or repository that belong to an earlier model and are not among the `written`."""
    if not (any(map(_WEIGHTS.fullmatch, old)) and any(map(_WEIGHTS.fullmatch, written))):
        return set()
    ours = {RUN_FILE, *code_file_names()}
    return {name for name in old if name in ours or _WEIGHTS.fullmatch(name)} - set(written)


def _stale(target: Path, staged: Path) -> set[str]:
    """The earlier model's files that this save must remove. If the weights are the same, the card and record stay."""
    old, written = os.listdir(target), os.listdir(staged)
    stale, weights = left_over(old, written), list(filter(_WEIGHTS.fullmatch, written))
    if all((target / name).is_file() and filecmp.cmp(target / name, staged / name, shallow=False) for name in weights):
        return stale - {RUN_FILE}
    if (target / CARD_FILE).is_file() and CARD_FILE not in written and any(map(_WEIGHTS.fullmatch, old)):
        return stale | {CARD_FILE} if _OUR_CARD.match((target / CARD_FILE).read_bytes()) else stale
    return stale


@contextmanager
def os_errors(path: str | os.PathLike[str]) -> Iterator[None]:
    """Raise a failed write as the `OSError` that it is. safetensors, tokenizers and torch raise other types."""
    try:
        yield
    except Exception as error:
        if number := re.search(r"\(os error (\d+)\)", str(error)):
            raise OSError(int(number[1]), os.strerror(int(number[1])), os.fspath(path)) from error
        if isinstance(error, RuntimeError) and re.search("file write failed|unexpected pos", str(error)):
            raise OSError(errno.ENOSPC, "A file could not be written whole", os.fspath(path)) from error
        raise


@contextmanager
def holding(lock: Path, wait: bool = False) -> Iterator[bool]:
    """Take the lock, and yield whether that worked. The system releases it if the process is killed."""
    from filelock import FileLock, Timeout  # slow to import, and prediction needs none

    try:
        held = FileLock(lock).acquire(blocking=wait)
    except Timeout:
        yield False
        return
    with held:
        try:
            yield True
        finally:
            with suppress(OSError):
                lock.unlink()


@contextmanager
def replacing_folder(destination: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield an empty folder whose files, once all written, replace those of the same names in `destination`.

    The other files of an earlier model there are removed. The user's own files are kept.
    """
    target = Path(destination).resolve()
    if target.exists() and not target.is_dir():
        raise CheckpointError(f"{destination} is a file. Give a folder to save the model in.")
    target.mkdir(parents=True, exist_ok=True)
    _clear_killed_saves(target)
    scratch = target / f".saving-{uuid.uuid4().hex[:8]}"
    try:
        scratch.mkdir()
        with holding(scratch / _LOCK), os_errors(destination):
            (staged := scratch / "files").mkdir()
            yield staged
            _publish(staged, target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def finish_killed_save(folder: Path) -> None:
    """Complete a save that was killed while it moved its files into `folder`, or wait for one that is doing so."""
    if (folder / _SAVED).is_dir():
        with holding(folder / _LOCK, wait=True):
            _move_in(folder)


def _clear_killed_saves(target: Path) -> None:
    for scratch in target.glob(f".saving-{'[0-9a-f]' * 8}"):
        with suppress(OSError), holding(scratch / _LOCK) as abandoned:
            if abandoned:
                shutil.rmtree(scratch)


def _publish(staged: Path, target: Path) -> None:
    for path in filter(Path.is_file, staged.iterdir()):
        if (target / path.name).is_dir():
            raise CheckpointError(f"{target / path.name} is a folder, where the model needs a file. Move it away.")
        path.chmod(staged.stat().st_mode & 0o666)  # safetensors writes for the owner alone
        with path.open("rb+") as file:
            os.fsync(file.fileno())
    with holding(target / _LOCK, wait=True):
        _move_in(target)  # the files of an earlier save that was killed
        keep_users_own(staged, target)
        (staged / _STALE_LIST).write_text(json.dumps(sorted(_stale(target, staged))))
        staged.rename(target / _SAVED)
        _move_in(target)


def _move_in(target: Path) -> None:
    """Move a complete save's files into place. After a kill at any point, calling it again finishes the job."""
    saved = target / _SAVED
    if saved.is_symlink() or not saved.is_dir():
        return
    if (saved / "config.json").exists():
        (target / "config.json").unlink(missing_ok=True)
    if (saved / _STALE_LIST).exists():
        for name in set(json.loads((saved / _STALE_LIST).read_bytes())) & set(os.listdir(target)):
            (target / name).unlink()
        (saved / _STALE_LIST).unlink()
    for name in sorted(os.listdir(saved), key=lambda name: name == "config.json"):
        os.replace(saved / name, target / name)
    saved.rmdir()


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
