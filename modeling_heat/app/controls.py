"""How the page's controls are wired: each acts on the folder, and then the page shows the folder as it is."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import gradio as gr

from ..errors import HeatError
from .folder import Work, explained
from .markup import part
from .runs import Runner

Updates = list[dict[str, Any]]  # the properties of some components, in their order
View = Callable[[Work, bool], Updates]  # takes the work, and whether no run is going on
_QUIET: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}
# Requests can overtake each other, and Analyse must not start before a column that was just chosen is saved.
# So in the browser each action keeps the values it was given, and waits until the one before it has been answered.
_WAIT_FOR_TURN = """async (...values) => {
  const earlier = window.lastTurn;
  let end;
  window.lastTurn = new Promise((resolve) => (end = resolve));
  await earlier;
  window.endTurn = end;
  return values;
}"""
_END_TURN = "() => window.endTurn()"


class Controls:
    """Making it puts the line for messages on the page."""

    def __init__(self, runner: Runner) -> None:
        self.runner, self.folder = runner, runner.folder
        self._notice = gr.HTML(html_template='<div id="notice" role="alert">${value}</div>', value="", js_on_load=None)
        self._views: list[View] = []
        self._components: list[Any] = []
        self._triggers: list[Any] = []

    def showing(self, *components: Any) -> Callable[[View], None]:
        """Decorate the function that gives these components' properties."""
        self._components += components
        return self._views.append

    def on(self, event: Any, action: Callable[..., str | None], *inputs: Any, while_running: bool = False) -> None:
        """At an event, call `action` with the folder and the inputs' values. Show its message, or its error."""

        def act(*values: Any) -> Any:
            try:
                with nullcontext() if while_running else self.runner.idle():
                    if message := action(self.folder, *values):
                        self.runner.dismiss()
            except (HeatError, OSError) as error:
                return part("notice", explained(error), True)
            return gr.skip() if message == "" else part("notice", message or "", False)

        # Without preprocessing, the actions check the values, and not Gradio.
        options = {"concurrency_id": "edits", "preprocess": False, **_QUIET}
        acted = event(act, list(inputs), self._notice, js=_WAIT_FOR_TURN, trigger_mode="multiple", **options)
        for ended in (acted.success, acted.failure):
            ended(None, js=_END_TURN, **_QUIET)
        self.refresh_on(acted.then)

    def fill(self, event: Any, values: Callable[[Any], Any], chosen: Any, *outputs: Any) -> None:
        """At an event, fill some fields from the value of another."""
        event(values, chosen, list(outputs), preprocess=False, trigger_mode="always_last", **_QUIET)

    def refresh_on(self, *events: Any) -> None:
        self._triggers += events

    def connect(self) -> None:
        """Call it once all the components exist."""
        shown = gr.State([])
        for event in self._triggers:
            outputs = [shown, self._notice, *self._components]
            event(self._refresh, shown, outputs, concurrency_id="refresh", trigger_mode="always_last", **_QUIET)

    def _refresh(self, shown: Updates) -> list[Any]:
        """Send only what has changed for this tab, so as not to disturb what the user is typing."""
        is_idle = self.runner.state().state != "running"
        try:
            work = self.folder.read()
            now = [update for view in self._views for update in view(work, is_idle)]
        except (HeatError, OSError) as error:  # such as a file that was edited by hand
            return [shown, part("notice", explained(error), True), *[gr.skip()] * len(self._components)]
        pairs = zip(now, shown or [{}] * len(now), strict=True)
        return [now, gr.skip(), *(gr.skip() if new == old else gr.update(**new) for new, old in pairs)]
