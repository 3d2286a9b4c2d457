"""The Gradio page: the state of the work and its next step at the top, and a tab for each part of the job."""

import gradio as gr

from .controls import Controls, Updates
from .folder import Work
from .markup import asset, part
from .runs import Runner
from .tabs import aspects_tab, files_tab, report_tab, teach_tab, themes_tab

_TABS = {"Files": files_tab, "Report": report_tab, "Aspects": aspects_tab, "Themes": themes_tab, "Teach": teach_tab}


def build_page(runner: Runner) -> gr.Blocks:
    folder = runner.folder
    with gr.Blocks(title="heat-absa", analytics_enabled=False, fill_width=True) as page:
        gr.HTML(part("heading", folder.path), js_on_load=None)
        with gr.Column(elem_id="top"):
            with gr.Row(elem_classes="line"):
                status = gr.HTML(part("status_bar"), js_on_load=asset("status.js"), scale=1)
                analyse = gr.Button("Analyse", elem_id="analyse", scale=0, interactive=False)
                cancel = gr.Button("Cancel", elem_id="cancel", variant="stop", scale=0, visible=False)
            controls = Controls(runner)
        with gr.Tabs() as tabs:
            for title, fill in _TABS.items():
                with gr.Tab(title, id=title, render_children=True):
                    fill(controls)

        @controls.showing(analyse, cancel)
        def _(work: Work, is_idle: bool) -> Updates:
            is_next = is_idle and bool(work.exports) and not work.is_analysed
            title = "Update the report" if folder.overview.exists() else "Analyse"
            variant = "primary" if is_next else "secondary"
            return [{"value": title, "variant": variant, "interactive": bool(work.exports)}, {"visible": not is_idle}]

        controls.on(analyse.click, lambda _: runner.start("analysing"))
        controls.on(cancel.click, lambda _: runner.cancel(), while_running=True)
        # The status bar's script tells when the folder has changed, and when there is a new report.
        controls.refresh_on(status.change, tabs.select)
        # This runs in the browser. A late answer from the server would take the user from a tab chosen meanwhile.
        status.submit(None, None, tabs, js="() => ({ __type__: 'update', selected: 'Report' })")
        controls.connect()
    return page
