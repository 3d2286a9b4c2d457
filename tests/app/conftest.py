import shutil
import time
from contextlib import closing

import pytest

from modeling_heat.app.aspects import add_aspect
from modeling_heat.app.exports import add_export
from modeling_heat.app.folder import WorkFolder
from modeling_heat.app.runs import Runner

from .exports import january

ASPECTS = ["delivery", "price", "staff", "battery"]


def eventually(condition, seconds=300):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def finished(runner, task="analysing"):
    runner.start(task)
    eventually(lambda: runner.state().state != "running")
    return runner.state()


@pytest.fixture
def folder(tmp_path):
    return WorkFolder.open(tmp_path / "work")


@pytest.fixture
def runner(folder):
    with closing(Runner(folder)) as runner:
        yield runner


@pytest.fixture(scope="session")
def analysed_once(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("analysed")
    folder = WorkFolder.open(scratch / "work")
    add_export(folder, january(scratch))
    for name in ASPECTS:
        add_aspect(folder, name, "")
    with closing(Runner(folder)) as runner:
        assert (run := finished(runner)).state == "done", run
    return folder


@pytest.fixture
def analysed(analysed_once, folder):
    """January's work, in a copy of its folder."""
    shutil.copytree(analysed_once.path, folder.path, dirs_exist_ok=True)
    return folder
