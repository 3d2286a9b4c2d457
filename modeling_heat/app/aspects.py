"""Editing the folder's aspects. Each edit is saved at once, and returns a message for the user."""

import re
from collections.abc import Iterable, Mapping, Sequence

from ..errors import HeatError, printable
from ..inference.names import aspect_key
from ..inference.questions import MAX_ASPECTS, MAX_HINTS, read_aspects
from ..language.words import split_list
from ..tables.aspects_file import read_aspects_file
from .folder import WorkFolder

Aspects = dict[str, list[str]]  # each name, with its hints
_RESERVED = re.compile(r"[,;:：]|(^|\s)#")  # signs with a meaning in the file of aspects


def saved_aspects(folder: WorkFolder) -> Aspects:
    """Empty until the first analysis has found some, or the user has added one."""
    found = read_aspects_file(folder.aspects) if folder.aspects.exists() else []
    return {aspect["name"]: aspect["hints"] for aspect in found}


def as_asked(aspects: Aspects) -> list[dict[str, object]]:
    return [{"name": name, "hints": hints} for name, hints in aspects.items()]


def aspects_text(aspects: Mapping[str, Sequence[str]]) -> str:
    return "".join(f"{name}: {', '.join(hints)}\n" if hints else f"{name}\n" for name, hints in aspects.items())


def add_aspect(folder: WorkFolder, name: str, words: str) -> str:
    aspects = saved_aspects(folder)
    if len(aspects) == MAX_ASPECTS:
        raise HeatError(f"There can be at most {MAX_ASPECTS} aspects. Drop or merge some first.")
    name = _free_name(folder, name, aspects)
    _save(folder, aspects | {name: _hints(words)})
    return f"Added “{name}”."


def change_aspect(folder: WorkFolder, old: str, name: str, words: str) -> str:
    """Rename an aspect, or give it other words."""
    aspects = _with(folder, old)
    name = _free_name(folder, name, aspects.keys() - {old}, old)
    changed = dict((name, _hints(words)) if other == old else (other, hints) for other, hints in aspects.items())
    _save(folder, changed, {old: name})
    return f"Saved “{name}”."


def merge_aspects(folder: WorkFolder, old: str, kept: str) -> str:
    """The name and the hints of the first become hints of the second."""
    aspects = _with(folder, old, kept)
    if old == kept:
        raise HeatError("Choose two different aspects to merge.")
    hints = list(dict.fromkeys([old, *aspects[kept], *aspects.pop(old)]))
    _save(folder, aspects | {kept: hints[:MAX_HINTS]}, {old: kept})
    left_out = f" It has no room for these words: {', '.join(hints[MAX_HINTS:])}." if hints[MAX_HINTS:] else ""
    return f"“{old}” is now part of “{kept}”.{left_out}"


def drop_aspect(folder: WorkFolder, name: str) -> str:
    aspects = _with(folder, name)
    del aspects[name]
    _save(folder, aspects)
    return f"Dropped “{name}”." + ("" if aspects else " With none left, the next analysis finds aspects anew.")


def _with(folder: WorkFolder, *names: str) -> Aspects:
    aspects = saved_aspects(folder)
    if not aspects.keys() >= set(names):
        raise HeatError("Choose an aspect from the list first.")
    return aspects


def _free_name(folder: WorkFolder, typed: str, taken: Iterable[str], old: str | None = None) -> str:
    if not any(map(str.isalnum, name := _plain(typed))):
        raise HeatError("Give the aspect a name, with at least one letter or digit.")
    if aspect_key(name) in map(aspect_key, taken):
        raise HeatError(f"There already is an aspect “{name}”. Choose another name, or merge the two.")
    if any(aspect_key(was) == aspect_key(name) and now != old for was, now in folder.read().renamed.items()):
        raise HeatError(f"The report still has another aspect called “{name}”. Update the report first.")
    return name


def _hints(words: str) -> list[str]:
    hints = [hint for hint in map(_plain, split_list(words or "")) if aspect_key(hint)]
    if len(hints) > MAX_HINTS:
        raise HeatError(f"An aspect can have at most {MAX_HINTS} other words. A few are enough.")
    return hints


def _plain(typed: str) -> str:
    text = " ".join(printable(typed or "").split())
    if sign := _RESERVED.search(text):
        raise HeatError(f"“{text}” has the sign {sign[0].strip()} in it, which an aspect cannot. Leave it out.")
    return text


def _save(folder: WorkFolder, aspects: Aspects, renamed: Mapping[str, str] | None = None) -> None:
    read_aspects(as_asked(aspects))
    work, renamed = folder.read(), renamed or {}
    steps = {**renamed, **{was: renamed.get(now, now) for was, now in work.renamed.items()}}
    work.renamed = {was: now for was, now in steps.items() if was != now}
    folder.save_edit(work, {folder.aspects: aspects_text(aspects)} if aspects else None)
    if not aspects:
        folder.aspects.unlink()
