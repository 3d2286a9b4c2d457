"""No output destroys a file, and a failed write is reported under the user's name for the file."""

import errno
import os
import stat
import subprocess
import sys
import tempfile
from random import Random

import pytest

from modeling_heat import HeatError
from modeling_heat.jobs.judging import Judge
from modeling_heat.storage.files import write_files

from ..support import run_python, write_csv
from .support import ADS, APP_REVIEWS


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_csv(tmp_path / "s.csv", [("id", "review"), *enumerate(APP_REVIEWS + ADS)])


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def with_files_up_to(size, *arguments):
    """Run the command on a disk that is full for any file past that size, and give its last message."""
    code = f"import resource, sys; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))\n"
    code += "from modeling_heat.cli import main; sys.exit(main())"
    done = subprocess.run([sys.executable, "-B", "-c", code, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 1 and "Traceback" not in done.stderr and "Exception" not in done.stderr, done.stderr
    return done.stderr.splitlines()[-1]


@pytest.mark.parametrize("name", ["new/../s.csv", "a/b/../../s.csv", "here/s.csv", "hard.csv", "second.csv"])
@pytest.mark.parametrize("overwrite", [[], ["--overwrite"]])
def test_no_spelling_of_an_input_is_overwritten(name, overwrite, refusal, source, tmp_path):
    (tmp_path / "here").symlink_to(".")
    (tmp_path / "hard.csv").hardlink_to(source)
    (tmp_path / "second.csv").write_bytes(before := source.read_bytes())
    for flags in (["analyze", "--output"], ["analyze", "--output", "out.csv", "--themes"], ["discover", "--output"]):
        assert "is the input" in refusal(flags[0], source, "second.csv", *flags[1:], name, *overwrite)
    assert source.read_bytes() == before and names(tmp_path) == ["hard.csv", "here", "s.csv", "second.csv"]


def test_the_aspects_file_and_another_spelling_of_an_old_file_are_safe(refusal, source, tmp_path):
    (tmp_path / "mine.csv").write_text("ads")
    assert "is the input" in refusal(
        "analyze", source, "--aspects_file", "mine.csv", "--output", "mine.csv", "--overwrite"
    )
    assert "already exists" in refusal("analyze", source, "--output", "new/../mine.csv")


def test_a_file_that_appears_during_the_run_is_kept(command, refusal, source, tmp_path, monkeypatch):
    judge, flags = Judge.__call__, ["analyze", source, "--output", "out.csv", "--report"]

    def beside_another_job(self, rows):
        if len(rows) > 1:
            (tmp_path / "report.html").write_text("the other job's")
        return judge(self, rows)

    monkeypatch.setattr(Judge, "__call__", beside_another_job)
    assert "report.html already exists" in refusal(*flags, "report.html")
    assert (tmp_path / "report.html").read_text() == "the other job's" and not (tmp_path / "out.csv").exists()
    assert "Going on: 12/12" in command(*flags, "mine.html").err


@pytest.mark.parametrize("has_hard_links", [True, False])
def test_a_name_that_is_taken_at_the_last_moment_is_not_replaced(has_hard_links, tmp_path, monkeypatch):
    link = os.link

    def after_another_program(draft, target):
        if target.name == "b":
            target.write_text("theirs")
        if not has_hard_links:
            raise PermissionError(errno.EPERM, "Operation not permitted")
        link(draft, target)

    monkeypatch.setattr(os, "link", after_another_program)
    with pytest.raises(FileExistsError) as error:
        write_files({tmp_path / "a": "ours", tmp_path / "b": "ours"})
    assert error.value.filename == str(tmp_path / "b") and names(tmp_path) == ["a", "b"]
    assert [(tmp_path / name).read_text() for name in "ab"] == ["ours", "theirs"]


def test_a_full_disk_leaves_the_old_aspects(source, tmp_path):
    (tmp_path / "aspects.txt").write_text("mine")
    write_csv(source, [["review"], *([text] for text in ADS)])
    message = with_files_up_to(150, "discover", source, "--output", "aspects.txt", "--overwrite")
    assert "'aspects.txt'. Free some space" in message
    assert (tmp_path / "aspects.txt").read_text() == "mine" and names(tmp_path) == ["aspects.txt", "s.csv"]


def test_overwriting_keeps_the_mode_and_the_link(command, source, tmp_path):
    (tmp_path / "private.csv").write_text("old")
    (tmp_path / "private.csv").chmod(0o640)
    (tmp_path / "out.csv").symlink_to("private.csv")
    command("analyze", source, "--output", "out.csv", "--themes", "new/themes.csv", "--overwrite")
    assert (tmp_path / "out.csv").is_symlink() and "crashes" in (tmp_path / "private.csv").read_text()
    assert stat.S_IMODE((tmp_path / "private.csv").stat().st_mode) == 0o640
    assert (tmp_path / "new/themes.csv").stat().st_mode == source.stat().st_mode


@pytest.mark.parametrize("name", ["out.xlsx", "out.parquet", "out.csv"])
def test_a_failed_write_gives_one_message_with_the_users_name(name, source, tmp_path):
    write_csv(source, [("id", "review"), *((Random(row).randbytes(8).hex(), ADS[0]) for row in range(300))])
    (tmp_path / name).write_text("mine")
    flags = ["--aspects", ",".join(f"ads {number}" for number in range(9)), "--mention_threshold", 0]
    message = with_files_up_to(13_000, "analyze", source, *flags, "--output", name, "--overwrite")
    assert f"'{name}'. Free some space" in message and (tmp_path / name).read_text() == "mine"
    assert names(tmp_path) == [f".{name}.unfinished", name, "s.csv"]


@pytest.mark.parametrize(("rows", "size"), [(1, 3000), (30, 6000)], ids=["while saving", "among the rows"])
def test_a_workbook_that_cannot_be_written_gives_no_traceback(rows, size, source, tmp_path):
    write_csv(source, [("id", "review"), *((row, ADS[0]) for row in range(rows))])
    flags = ["--aspects", "ads,price,sound", "--mention_threshold", 0, "--output", "out.xlsx"]
    assert "'out.xlsx'. Free some space" in with_files_up_to(size, "analyze", source, *flags)
    assert list(
        tmp_path.glob(".out.xlsx.unfinished/*/*.gz")
    )  # so the judging was done, and it was the writing that failed


def test_an_output_that_cannot_be_written_is_refused_before_a_model_is_looked_for(
    refusal, source, tmp_path, monkeypatch
):
    flags, long_name = ["analyze", source, "--model", "absent", "--output", "out.csv", "--report"], "a" * 300 + ".html"
    assert f"{long_name} cannot be written (File name too long)" in refusal(*flags, long_name)
    (locked := tmp_path / "locked").mkdir()
    make = tempfile.mkdtemp

    def refusing(suffix, prefix, folder):  # as permissions do, which do not bind the root user
        if folder == locked:
            raise PermissionError(errno.EACCES, "Permission denied", str(locked / prefix))
        return make(suffix, prefix, folder)

    monkeypatch.setattr(tempfile, "mkdtemp", refusing)
    assert refusal(*flags, "locked/new/r.html").startswith("locked/new/r.html cannot be written (Permission denied)")


def test_a_killed_write_leaves_the_old_file_and_is_cleared_by_the_next(tmp_path):
    (path := tmp_path / "a.txt").write_text("old")
    code = "import os, sys, pathlib; from modeling_heat.storage.files import write_files\n"
    code += "half = lambda draft: (draft.write_text('half'), os._exit(0))\n"
    code += "write_files({pathlib.Path(sys.argv[1]): half}, overwrite=True)"
    run_python("-c", code, path)
    assert path.read_text() == "old" and len(names(tmp_path)) == 2

    def during_another_write(draft):
        write_files({path: "first"}, overwrite=True)
        assert draft.exists()
        draft.write_text("second")

    write_files({path: during_another_write}, overwrite=True)
    assert path.read_text() == "second" and names(tmp_path) == ["a.txt"]


def test_a_pipe_is_written_to_and_a_folder_is_refused(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_files({pipe: "text"}, overwrite=True)
        assert reader.read() == b"text" and pipe.is_fifo()
    with pytest.raises(HeatError, match="is a folder"):
        write_files({tmp_path: "text"}, overwrite=True)
