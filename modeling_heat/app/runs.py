"""Analysing and teaching, each in a process of its own so that the page keeps answering.

The process reports through `run.json`. It may be killed at any moment, which is also how it is cancelled: what it has
judged or trained is kept in the folder, and the next run goes on from there.
"""

import os
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr
from dataclasses import asdict, dataclass, replace
from io import StringIO

from filelock import FileLock, Timeout

from ..errors import HeatError
from ..jobs.progress import OnProgress
from ..storage.files import write_files
from .folder import WorkFolder, explained, json_text, read_json


@dataclass(frozen=True)
class RunState:
    """The content of `run.json`."""

    task: str = ""  # the module that runs: "analysing" or "teaching"
    state: str = "done"  # or "running", "cancelled", "failed" or "killed"
    message: str = ""  # the stage of a running task, or the error of a failed one
    done: int = 0
    total: int = 0


def _read(folder: WorkFolder) -> RunState:
    return RunState(**read_json(folder.run_file) or {})


def _write(folder: WorkFolder, run: RunState) -> None:
    write_files({folder.run_file: json_text(asdict(run))}, overwrite=True)


class Runner:
    """The app's side. It keeps other apps out of the folder until it is closed."""

    def __init__(self, folder: WorkFolder) -> None:
        self.folder = folder
        self._process: subprocess.Popen[bytes] | None = None
        self._editing, self._switching = threading.Lock(), threading.Lock()
        self._claim = FileLock(folder.path / ".app.lock", thread_local=False)
        try:
            self._claim.acquire(blocking=False)
        except Timeout as error:
            raise HeatError(f"{folder.path} is open in another app. Use that one's page, or stop it first.") from error

    def state(self) -> RunState:
        with self._switching:
            is_alive, run = self._is_alive(), _read(self.folder)
        return replace(run, state="killed") if run.state == "running" and not is_alive else run

    @contextmanager
    def idle(self) -> Iterator[None]:
        """Hold this to edit the folder. A run reads and writes the same files, so meanwhile edits are refused."""
        with self._editing:
            if self.state().state == "running":
                raise HeatError("A run is going on. Wait until it has finished, or cancel it.")
            yield

    def start(self, task: str) -> None:
        """Call it while holding `idle`."""
        with self._switching:
            self._stop()  # one that has reported its end may not have exited yet
            _write(self.folder, RunState(task, "running", "Starting"))
            command = [sys.executable, "-P", "-m", f"{__package__}.{task}", str(self.folder.path)]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)

    def cancel(self) -> None:
        with self._switching:
            self._stop()
            if (run := _read(self.folder)).state == "running":
                _write(self.folder, replace(run, state="cancelled"))

    def dismiss(self) -> None:
        """Forget how the last run ended, once the user has changed something. Call it while holding `idle`."""
        self.folder.run_file.unlink(missing_ok=True)

    def close(self) -> None:
        self._stop()
        self._claim.release()

    def _is_alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def _stop(self) -> None:
        if self._process:
            with self._process as process:
                process.kill()


def perform(task: Callable[[WorkFolder, OnProgress], None]) -> None:
    """The process's side: do the task on the folder that the command line names, and record how it ended."""
    folder, printed = WorkFolder(sys.argv[1]), StringIO()
    run = _read(folder)
    threading.Thread(target=_exit_with_the_app, daemon=True).start()
    try:
        with redirect_stderr(printed):
            task(folder, lambda stage, done, total: _write(folder, replace(run, message=stage, done=done, total=total)))
        _write(folder, RunState(run.task))
    except KeyboardInterrupt:  # Ctrl-C in the app's terminal reaches this process too
        pass
    except (HeatError, OSError) as error:
        _write(folder, RunState(run.task, "failed", explained(error)))
    except Exception as error:
        write_files({folder.error_log: printed.getvalue() + traceback.format_exc()}, overwrite=True)
        message = f"An unexpected error occurred ({type(error).__name__}). The details are in {folder.error_log}."
        _write(folder, RunState(run.task, "failed", message))


def _exit_with_the_app() -> None:
    os.read(0, 1)  # the app never writes to this pipe, which closes when the app ends
    os._exit(1)
