"""The file of aspects that an analyst edits: one a line, `fit: size, too small, too big`, with `#` for comments."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..errors import HeatError, printable
from ..inference.names import aspect_key
from ..inference.questions import MAX_ASPECTS, read_aspects
from ..language.words import split_list
from .formats.text import Text
from .snapshot import Snapshot

MAX_BYTES = 1_000_000
_COMMENT = re.compile(r"(?:^|\s)#.*")  # not the sign in C# or FOOD#QUALITY
_HEAD = """\
# One aspect a line: its name and, after a colon, words that people use for it.
# Rename, add or delete as you like, and pass this file to --aspects_file.
"""


def read_aspects_file(path: str | os.PathLike[str]) -> list[dict[str, Any]]:
    """The file's aspects, as `{"name": ..., "hints": [...]}`."""
    file = Path(path).expanduser()
    if not file.is_file() or file.stat().st_size > MAX_BYTES:
        raise HeatError(f"{path} is not a small file of aspects. Give one with an aspect a line.")
    lines = "".join(Text(Snapshot.of_file(file), None).lines()).splitlines()
    aspects: dict[str, dict[str, Any]] = {}
    for number, line in enumerate(lines, 1):
        if not (line := _COMMENT.sub("", line).strip()):
            continue
        name, _, hints = (part.strip() for part in line.replace("：", ":").partition(":"))
        if re.search(r"[,;\t]", name) or not aspect_key(name):
            raise HeatError(f"{path}, line {number}, is {line[:60]!r}. Write one aspect a line, as 'name: hint, hint'.")
        if aspect_key(name) in aspects:
            raise HeatError(f"{path}, line {number}, names {name!r} again. Put all its hints on one line.")
        if len(aspects) == MAX_ASPECTS:
            raise HeatError(f"{path} has more than {MAX_ASPECTS} aspects. Keep those that matter.")
        hinted = [hint for hint in split_list(hints) if aspect_key(hint)]
        aspects[aspect_key(name)] = {"name": name, "hints": hinted}
    if not aspects:
        raise HeatError(f"{path} names no aspect. Write one a line, such as 'fit: size, too small'.")
    read_aspects(list(aspects.values()))
    return list(aspects.values())


def aspects_file_text(found: Iterable[Mapping[str, Any]]) -> str:
    """A file of what `discover` found, with each aspect's share and examples as comments."""
    blocks = [_HEAD]
    for aspect in found:
        line = ": ".join(filter(None, (aspect["name"], ", ".join(aspect["hints"]))))
        comments = [f"in {aspect['share']:.0%} of the reviews", *(f'"{text}"' for text in aspect["examples"])]
        blocks.append("\n".join([_one_line(line), *(f"#   {_one_line(comment)}" for comment in comments), ""]))
    return "\n".join(blocks)


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())
