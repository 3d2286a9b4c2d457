"""Editing the folder's saved themes. Each edit is saved at once, and returns a message for the user."""

from typing import NamedTuple

from ..analysis.theme_index import ThemeIndex
from ..errors import HeatError, printable
from ..jobs.theming import read_saved_themes
from .folder import WorkFolder, json_text, read_json

MAX_TITLE_CHARACTERS = 200


class ListedTheme(NamedTuple):
    id: int
    kind: str
    title: str
    hidden: bool
    reviews: int | None  # in the report; None if it was hidden when the report was made


def listed_themes(folder: WorkFolder) -> list[ListedTheme]:
    """The report's themes, the largest first, and then those that it hides."""
    if not (overview := read_json(folder.overview)) or not folder.themes.exists():
        return []
    themes = read_saved_themes(folder.themes).themes
    return [
        ListedTheme(theme.id, theme.kind, theme.title, theme.hidden, reviews)
        for number, reviews in overview["themes"]
        if (theme := themes.get(number))
    ]


def rename_theme(folder: WorkFolder, theme: int, title: str) -> str:
    index, title = _with(folder, theme), " ".join(printable(title or "").split())
    if not 0 < len(title) <= MAX_TITLE_CHARACTERS:
        raise HeatError(f"Give the theme a title of at most {MAX_TITLE_CHARACTERS} characters.")
    index.themes[theme].title = title
    _save(folder, index)
    return f"Saved “{title}”."


def merge_themes(folder: WorkFolder, theme: int, kept: int) -> str:
    index = _with(folder, theme, kept)
    title = index.themes[theme].title
    index.merge(kept, theme)
    _save(folder, index)
    return f"“{title}” is now part of “{index.themes[kept].title}”."


def hide_theme(folder: WorkFolder, theme: int, hidden: bool = True) -> str:
    index = _with(folder, theme)
    index.themes[theme].hidden = hidden
    _save(folder, index)
    return f"“{index.themes[theme].title}” is {'hidden' if hidden else 'shown again'}."


def _with(folder: WorkFolder, *themes: int) -> ThemeIndex:
    index = read_saved_themes(folder.themes) if folder.themes.exists() else None
    if not (index and index.themes.keys() >= set(themes)):
        raise HeatError("Choose a theme from the list first.")
    return index


def _save(folder: WorkFolder, index: ThemeIndex) -> None:
    folder.save_edit(folder.read(), {folder.themes: json_text(index.to_json())})
