"""The page's tabs. Each function lays one out, says what it shows of the folder, and ties its buttons to actions."""

from collections.abc import Iterable
from typing import Any

import gradio as gr

from ..errors import HeatError
from . import aspects, exports, proposals, themes
from .controls import Controls, Updates
from .corrections import saved_corrections
from .folder import Work, WorkFolder, read_json
from .markup import asset, part

_COLUMN_TITLES = {
    "date_column": "Date column",
    "rating_column": "Rating column",
    "group_by": "Compare groups by",
    "id_column": "Id column",
}
_DATE_FORMATS = [("Work it out", "")] + [
    (f"{title}: {sign.join(example)}", sign.join(codes))
    for sign in "/.-"
    for title, example, codes in (
        ("Day first", ("31", "12", "2026"), ("%d", "%m", "%Y")),
        ("Month first", ("12", "31", "2026"), ("%m", "%d", "%Y")),
    )
]


def _html(value: str = "", script: str | None = None) -> gr.HTML:
    return gr.HTML(value, js_on_load=script and asset(script))


def _menu(label: str, name: str, **options: Any) -> gr.Dropdown:
    return gr.Dropdown(**{"choices": [], "value": None, "interactive": True, **options}, label=label, elem_id=name)


def _choices(names: Iterable[str]) -> list[tuple[str, str]]:
    """Gradio translates a label that is the id of one of its own messages. The added blank prevents that."""
    return [(f"{name} ", name) for name in names]


def _field(label: str, name: str, **options: Any) -> gr.Textbox:
    return gr.Textbox(label=label, elem_id=name, max_lines=1, interactive=True, **options)


def _button(title: str, name: str, **options: Any) -> gr.Button:
    return gr.Button(title, elem_id=name, scale=0, size="md", **options)


def files_tab(controls: Controls) -> None:
    drop = _html(part("drop", exports.MAX_BYTES, exports.MAX_ROWS, exports.TOO_LARGE), "drop.js")
    with gr.Column(visible=False) as chosen:
        with gr.Row():
            texts = _menu("Columns with the reviews", "text_column", multiselect=True, scale=2)
            columns = {option: _menu(title, option) for option, title in _COLUMN_TITLES.items()}
        first_rows = _html()
        with gr.Row():
            date_format = _menu("How the dates are written", "date_format", choices=_DATE_FORMATS)
            since = _field("Show what has changed since", "since", placeholder="The latest file's start, or 2026-02-01")
        with gr.Row(elem_classes="line"):
            unwanted, remove = _menu("File to remove", "unwanted"), _button("Remove the file", "remove")

    @controls.showing(chosen, first_rows, unwanted, texts, *columns.values(), date_format, since)
    def _(work: Work, is_idle: bool) -> Updates:
        def saved(option: str, **more: Any) -> dict[str, Any]:
            return {"value": work.options.get(option) or "", "interactive": is_idle, **more}

        return [
            {"visible": bool(work.exports)},
            {"value": part("first_rows", work.exports)},
            {"choices": _choices(export["name"] for export in work.exports), "value": None},
            saved("text_column", choices=_choices(work.columns), value=work.options.get("text_column", [])),
            *(saved(option, choices=[("(none)", ""), *_choices(work.columns)]) for option in columns),
            saved("date_format"),
            saved("since"),
        ]

    def saving(option: str) -> Any:
        return lambda folder, value: exports.set_option(folder, option, value)

    for option, menu in {"text_column": texts, **columns, "date_format": date_format}.items():
        controls.on(menu.input, saving(option), menu)
    controls.on(texts.blur, saving("text_column"), texts)  # removing a column with Backspace is no `input` event
    for event in (since.blur, since.submit):
        controls.on(event, saving("since"), since)
    controls.on(remove.click, exports.remove_export, unwanted)
    controls.refresh_on(drop.change)


def report_tab(controls: Controls) -> None:
    head = _html()
    _html(part("report_frame"), "report.js")
    controls.showing(head)(lambda *_: [{"value": part("report_head", read_json(controls.folder.overview))}])


def aspects_tab(controls: Controls) -> None:
    folder, table = controls.folder, _html()
    with gr.Row(elem_classes="line"):
        chosen = _menu("Aspect to change", "aspect")
        name, words = _field("Its name", "aspect-name"), _field("Other words for it", "aspect-words")
        save, drop = _button("Save the aspect", "save-aspect"), _button("Drop the aspect", "drop-aspect")
    with gr.Row(elem_classes="line"):
        kept, merge = _menu("Or merge that aspect into", "kept-aspect"), _button("Merge the aspects", "merge-aspects")
    with gr.Row(elem_classes="line"):
        new_name = _field("New aspect", "new-name", placeholder="delivery")
        new_words = _field("Other words for the new aspect", "new-words", placeholder="courier, shipping, late")
        add = _button("Add the aspect", "add-aspect")

    @controls.showing(table, chosen, kept)
    def _(work: Work, is_idle: bool) -> Updates:
        saved, overview = aspects.saved_aspects(folder), read_json(folder.overview)
        listed = part("aspect_table", saved, overview["mentions"] if overview else {})
        return [{"value": listed}, *({"choices": _choices(saved), "value": None} for _ in (chosen, kept))]

    def fields(aspect: str | None) -> tuple[str, str]:
        return aspect or "", ", ".join(aspects.saved_aspects(folder).get(aspect or "", ()))

    controls.fill(chosen.change, fields, chosen, name, words)
    for event in (save.click, name.submit, words.submit):
        controls.on(event, aspects.change_aspect, chosen, name, words)
    for event in (add.click, new_name.submit, new_words.submit):
        controls.on(event, aspects.add_aspect, new_name, new_words)
    controls.on(drop.click, aspects.drop_aspect, chosen)
    controls.on(merge.click, aspects.merge_aspects, chosen, kept)


def themes_tab(controls: Controls) -> None:
    folder, table = controls.folder, _html()
    with gr.Row(elem_classes="line"):
        chosen, title = _menu("Theme to change", "theme"), _field("Its title", "theme-title")
        save = _button("Save the title", "save-theme")
        hide, show = _button("Hide the theme", "hide-theme"), _button("Show it again", "show-theme")
    with gr.Row(elem_classes="line"):
        kept, merge = _menu("Or merge that theme into", "kept-theme"), _button("Merge the themes", "merge-themes")

    @controls.showing(table, chosen, kept)
    def _(work: Work, is_idle: bool) -> Updates:
        listed = themes.listed_themes(folder)
        choices = [(f"{theme.title} ({theme.kind} {theme.id})", theme.id) for theme in listed]
        return [{"value": part("theme_table", listed)}, *({"choices": choices, "value": None} for _ in (chosen, kept))]

    def title_of(number: int | None) -> str:
        return next((theme.title for theme in themes.listed_themes(folder) if theme.id == number), "")

    controls.fill(chosen.change, title_of, chosen, title)
    for event in (save.click, title.submit):
        controls.on(event, themes.rename_theme, chosen, title)
    controls.on(hide.click, themes.hide_theme, chosen)
    controls.on(show.click, lambda folder, theme: themes.hide_theme(folder, theme, hidden=False), chosen)
    controls.on(merge.click, themes.merge_themes, chosen, kept)


def teach_tab(controls: Controls) -> None:
    text = _html()
    with gr.Row(elem_classes="line"):
        teach = _button("Teach the model", "teach")
        keep, reject = (
            _button("Keep the new model", "keep", visible=False),
            _button("Reject it", "reject", visible=False),
        )
        go_back = _button("Go back to the original model", "use-starter", visible=False)

    @controls.showing(text, teach, keep, reject, go_back)
    def _(work: Work, is_idle: bool) -> Updates:
        checked, proposal = proposals.count_reviews(saved_corrections(controls.folder)), work.proposal
        is_better = bool(proposal and proposal["after"] > proposal["before"])
        return [
            {"value": part("teaching", work, checked, proposals.MIN_CHECKED_REVIEWS)},
            {"visible": not proposal},
            {"visible": bool(proposal), "variant": "primary" if is_better else "secondary"},
            {"visible": bool(proposal), "variant": "secondary" if is_better else "primary"},
            {"visible": work.model is not None and not proposal},
        ]

    def start(folder: WorkFolder) -> None:
        proposals.split_corrections(folder)  # refuses too few, before a process is started
        if folder.read().renamed:
            raise HeatError("Update the report first, so that your corrections take the aspects' new names.")
        controls.runner.start("teaching")

    controls.on(teach.click, start)
    controls.on(keep.click, proposals.keep_proposal)
    controls.on(reject.click, proposals.reject_proposal)
    controls.on(go_back.click, proposals.use_starter)
