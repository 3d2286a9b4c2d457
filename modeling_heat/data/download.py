"""Corpus files from a folder, or from a checksummed download into the user's cache."""

import hashlib
import json
import os
import sys
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from ..errors import HeatError
from ..storage.files import write_files


def sources() -> dict[str, dict[str, Any]]:
    """Each file's `sha256` and pinned `urls`."""
    return json.loads(Path(__file__).with_name("downloads.json").read_text(encoding="utf-8"))


def corpus_file(name: str, data_dir: str | os.PathLike[str] | None, notice: str) -> Path:
    """The verified path of a corpus file. `notice` is shown before a corpus's first download."""
    source = sources()[name]
    folder = data_dir or os.environ.get("HEAT_DATA_DIR")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "heat-absa"
    path = Path(folder or cache).expanduser() / name
    by_hand = f"Download {source['urls'][0]} and save it as {path}"
    if not path.is_file():
        if folder:
            raise HeatError(f"{path} is missing. {by_hand}, or name no data folder to have it downloaded.")
        _download(path, source, notice, by_hand)
    elif (found := hashlib.sha256(path.read_bytes()).hexdigest()) != source["sha256"]:
        raise HeatError(f"{path} has the checksum {found[:12]}; expected {source['sha256'][:12]}. {by_hand}.")
    return path


def _download(path: Path, source: dict[str, Any], notice: str, by_hand: str) -> None:
    from huggingface_hub import constants

    if constants.HF_HUB_OFFLINE:
        raise HeatError(f"{path.name} is not in the cache, and HF_HUB_OFFLINE is set. {by_hand}.")
    licence = path.with_name("TERMS.txt")
    if not licence.exists():
        print(notice, file=sys.stderr)
        write_files({licence: notice + "\n"}, overwrite=True)
    problems = []
    for url in source["urls"]:
        try:
            with urlopen(url, timeout=30) as response:
                content = response.read()
        except (OSError, HTTPException) as error:
            problems.append(str(error))
            continue
        if hashlib.sha256(content).hexdigest() == source["sha256"]:
            return write_files({path: content}, overwrite=True)  # another process may have downloaded it meanwhile
        problems.append("what arrived has the wrong checksum")
    raise HeatError(f"Could not download {path.name} ({'; '.join(dict.fromkeys(problems))}). {by_hand}.")
