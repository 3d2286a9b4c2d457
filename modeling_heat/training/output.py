"""A run's output folder: what may be overwritten, and where an interrupted run resumes."""

import dataclasses
import hashlib
import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..data.examples import LabelledData
from ..errors import HeatError
from ..storage.checkpoint import CARD_FILE, holding
from ..storage.remote_code import code_file_names
from .recipe import Recipe

_MARKER = "unfinished_run.txt"
_LOCK = ".training.lock"
_CHECKPOINT = re.compile(r"checkpoint-(\d+)")
_COSMETIC = {"disable_tqdm", "log_level", "report_to", "logging_steps", "logging_strategy"}


def fingerprint(recipe: Recipe, data: LabelledData, base_model: str | None) -> str:
    training = {key: value for key, value in recipe.training.items() if key not in _COSMETIC}
    parts: list[Any] = [dataclasses.asdict(recipe) | {"training": training}, data.train, data.validation, base_model]
    parts += [data.labels, data.aspects]  # their order is that of the weights' rows
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def _checkpoints(folder: Path) -> list[Path]:
    steps = {int(match[1]): path for path in folder.glob("checkpoint-*") if (match := _CHECKPOINT.fullmatch(path.name))}
    return [steps[step] for step in sorted(steps, reverse=True)]


def _is_whole(checkpoint: Path) -> bool:
    try:
        json.loads((checkpoint / "trainer_state.json").read_bytes())  # the Trainer writes this file last
    except (OSError, ValueError):
        return False
    return True


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Lock the folder against other runs. A folder created here is removed again if it stays empty."""
    if folder.exists() and not folder.is_dir():
        raise HeatError(f"{folder} is a file. Give a folder as --output_dir.")
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with holding(folder / _LOCK) as free:
            if not free:
                raise HeatError(f"Another run is training into {folder}. Wait for it, or choose another --output_dir.")
            yield
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def resume_point(folder: Path, run: str, overwrite: bool) -> Path | None:
    """The last complete checkpoint of this same run, if any. Refuses a folder that holds other work."""
    marker, whole = folder / _MARKER, [path for path in _checkpoints(folder) if _is_whole(path)]
    if marker.is_file() and marker.read_text() == run:
        return whole[0] if whole else None
    written = ["config.json", CARD_FILE, "model.safetensors", "tokenizer.json", *sorted(code_file_names())]
    at_risk = [folder / name for name in written if (folder / name).exists()]
    at_risk += whole if marker.is_file() else _checkpoints(folder)
    if at_risk and not overwrite:
        found = "an unfinished run with other settings" if whole and marker.is_file() else at_risk[0].name
        raise HeatError(f"{folder} already holds {found}. Choose another --output_dir, or pass --overwrite.")
    return None


def begin(folder: Path, run: str, resuming: bool) -> None:
    for checkpoint in _checkpoints(folder):
        if not (resuming and _is_whole(checkpoint)):
            shutil.rmtree(checkpoint)
    (folder / _MARKER).write_text(run)


def finish(folder: Path) -> None:
    (folder / _MARKER).unlink()
    for checkpoint in _checkpoints(folder):
        shutil.rmtree(checkpoint)
