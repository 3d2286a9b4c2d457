"""Showing how far a job is, and stopping it."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

OnProgress = Callable[[str, int, int], None]  # takes the stage's name, the rows that are done, and all rows
_LOG_SECONDS = 10


class Cancelled(Exception):
    """The job was stopped at its caller's wish. The same job goes on from the chunks that it had judged."""


class Progress:
    """The caller's two callbacks. `cancelled` is called often, and from several threads."""

    def __init__(self, on_progress: OnProgress | None = None, cancelled: Callable[[], bool] | None = None) -> None:
        self._on_progress, self._cancelled, self._stopped = on_progress, cancelled, False

    def check(self) -> None:
        if self._stopped or (self._cancelled and self._cancelled()):
            raise Cancelled

    def tell(self, stage: str, done: int, total: int) -> None:
        self.check()
        if self._on_progress:
            self._on_progress(stage, done, total)

    @contextmanager
    def stopping_threads(self) -> Iterator[None]:
        """On an error or Ctrl-C, make the model's threads stop at their next batch, or the exit would wait for them."""
        try:
            yield
        except BaseException:
            self._stopped = True
            raise

    @contextmanager
    def bar(self, stage: str, total: int) -> Iterator[Callable[[int], None]]:
        """Yield a function that takes the rows done. Without `on_progress`, they are shown on standard error."""
        if self._on_progress:
            yield lambda done: self.tell(stage, done, total)
        elif sys.stderr.isatty():
            from rich import console, progress

            columns = [*progress.Progress.get_default_columns(), progress.MofNCompleteColumn()]
            with progress.Progress(*columns, console=console.Console(stderr=True), refresh_per_second=2) as shown:
                task = shown.add_task(stage, total=total)
                yield lambda done: shown.update(task, completed=done)
        else:
            yield _logger(stage, total)


def _logger(stage: str, total: int) -> Callable[[int], None]:
    """A line now and then, for a log file."""
    due = time.monotonic()

    def log(done: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            print(f"{stage}: {done}/{total}", file=sys.stderr)
            due = time.monotonic() + _LOG_SECONDS

    return log
