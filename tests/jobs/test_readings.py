"""Jobs that are killed, cancelled, shared among processes or run again lose no work, and give the same files."""

import errno
import os
import shutil
import subprocess
import sys
from glob import glob
from pathlib import Path

import pytest

from modeling_heat import HeatError, analyze
from modeling_heat.jobs.job import Job
from modeling_heat.jobs.progress import Cancelled
from modeling_heat.jobs.readings import ReadingsFolder
from modeling_heat.jobs.request import Request
from modeling_heat.storage import files

from ..support import kill_when, launch_two_processes, read_csv, toy_rows, write_csv


@pytest.fixture(scope="module")
def long_job(trained, tmp_path_factory):
    """The flags of a job of several chunks, and the folder of its uninterrupted run."""
    folder, texts = tmp_path_factory.mktemp("long"), [row[0] for row in toy_rows(40)][:31]  # no two chunks are alike
    source = write_csv(folder / "in.csv", [("id", "text"), *((n, texts[n % len(texts)]) for n in range(4500))])
    analyze(
        source, folder / "out.csv", report=folder / "report.html", themes=folder / "themes.csv", model=trained("static")
    )

    def flags(to):
        outputs = ["--output", to / "out.csv", "--report", to / "report.html", "--themes", to / "themes.csv"]
        return [source, "--model", trained("static"), *outputs]

    return flags, folder


def same_files(first, second):
    names = sorted(path.name for path in first.iterdir())
    return names == ["out.csv", "report.html", "themes.csv"] and all(
        (first / name).read_bytes() == (second / name).read_bytes() for name in names
    )


@pytest.mark.slow
def test_a_killed_run_goes_on_to_the_same_files(command, long_job, tmp_path):
    flags, whole = long_job
    kill_when(lambda: glob(".*/*/*.json.gz", root_dir=tmp_path), "analyze", *flags(tmp_path))
    assert not (tmp_path / "out.csv").exists()
    assert "Going on" in command("analyze", *flags(tmp_path)).err
    assert same_files(tmp_path, whole)


@pytest.mark.slow
def test_a_full_disk_loses_no_finished_work(command, refusal, long_job, tmp_path, monkeypatch):
    (flags, whole), write = long_job, ReadingsFolder.write

    def until_full(folder, chunk, content):
        if len(list(tmp_path.glob(".*/*/*.json.gz"))) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(folder, chunk, content)

    with monkeypatch.context() as patch:
        patch.setattr(ReadingsFolder, "write", until_full)
        assert "Run the same command again" in refusal("analyze", *flags(tmp_path))
    assert not (tmp_path / "out.csv").exists()
    assert "3000/4500" in command("analyze", *flags(tmp_path)).err and same_files(tmp_path, whole)


@pytest.mark.slow
def test_two_processes_give_the_files_of_one(long_job, tmp_path, free_port):
    flags, whole = long_job
    assert launch_two_processes("analyze.py", *flags(tmp_path), port=free_port).stdout.count("4,500 rows") == 1
    assert same_files(tmp_path, whole)


@pytest.mark.slow
def test_results_belong_to_the_bytes_that_were_judged(long_job, tmp_path):
    flags, whole = long_job
    original, *others = flags(tmp_path / "out")
    source = Path(shutil.copy(original, tmp_path))
    header, *lines = source.read_text().splitlines(keepends=True)
    command = [sys.executable, "-m", "modeling_heat", "analyze", source, *others]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env={**os.environ, "OMP_NUM_THREADS": "1"}
    ) as run:
        assert any("Rows: 4,500" in line for line in run.stderr)
        source.write_text("".join([header, *reversed(lines)]))
        assert not (tmp_path / "out" / "out.csv").exists()
        run.communicate()
    assert same_files(tmp_path / "out", whole)


def test_a_changed_input_starts_again(command, refusal, model, tmp_path, monkeypatch):
    source = write_csv(tmp_path / "in.csv", [["text"], ["The soup is great."]])
    flags = ["analyze", source, "--model", model, "--output", tmp_path / "out.csv"]
    with monkeypatch.context() as patch:
        patch.setattr(ReadingsFolder, "read", lambda *_: Path(tmp_path).read_bytes())  # stops it once all is judged
        refusal(*flags)
    assert glob(".*/*/*.json.gz", root_dir=tmp_path)
    write_csv(source, [["text"], ["The bill is awful."]])
    assert "Going on" not in command(*flags).err
    assert [(row["aspect"], row["label"]) for row in read_csv(tmp_path / "out.csv")] == [("price", "negative")]


def test_a_cancelled_run_goes_on_to_the_same_files(long_job, model, tmp_path):
    flags, whole = long_job
    outputs = {"output": tmp_path / "out.csv", "report": tmp_path / "report.html", "themes": tmp_path / "themes.csv"}
    request, seen = Request(input_file=flags(tmp_path)[0], model=model, **outputs), []
    job = Job(request, lambda *step: seen.append(step), cancelled=lambda: ("Judging", 2000, 4500) in seen)
    with pytest.raises(Cancelled):
        job.run()
    assert [done for stage, done, _ in seen if stage == "Judging"] == [0, 1000, 2000]
    assert not any(path.exists() for path in outputs.values())
    (job := Job(request)).run()
    assert job.judged_rows in (1500, 2500) and same_files(tmp_path, whole)  # one more chunk may have been finished


def test_only_an_added_file_is_judged(model, tmp_path):
    texts = list(dict.fromkeys(row[0] for row in toy_rows(12)))
    january = write_csv(tmp_path / "january.csv", [("id", "text"), *list(enumerate(texts))[:7]])
    february = write_csv(tmp_path / "february.csv", [("id", "text"), *list(enumerate(texts))[5:]])
    (kept := tmp_path / "kept").mkdir()
    (kept / "mine.txt").write_text("mine")

    def judged(inputs, **options):
        options |= {"output": tmp_path / "out.csv", "readings": kept, "model": model, "overwrite": True}
        (job := Job(Request(input_file=inputs, **options))).run()
        return job.judged_rows

    assert [judged(january), judged([january, february]), judged([january, february], min_reviews=3)] == [7, 5, 0]
    analyze([january, february], tmp_path / "fresh.csv", model=model)
    assert read_csv(tmp_path / "out.csv") == read_csv(tmp_path / "fresh.csv")
    assert judged([january, february], aspects=["food"]) == 12
    assert len(list(kept.glob("readings-*"))) == 1 and (kept / "mine.txt").read_text() == "mine"

    next(kept.glob("*/*.json.gz")).write_bytes(b"\x1f\x8b cut off")
    with pytest.raises(HeatError, match="is damaged. Run again"):
        judged([january, february], aspects=["food"])
    assert judged([january, february], aspects=["food"]) in (5, 7)


def test_a_second_run_at_once_is_refused(refusal, model, tmp_path):
    source, output = write_csv(tmp_path / "in.csv", [["text"], ["The soup is great."]]), tmp_path / "out.csv"
    with ReadingsFolder.beside(output).claimed("another question", keep=False):
        assert f"Another run is writing {output}." in refusal("analyze", source, "--model", model, "--output", output)


def test_a_run_stopped_between_two_outputs_replaces_only_its_own(command, refusal, model, tmp_path, monkeypatch):
    source, report = write_csv(tmp_path / "in.csv", [["text"], ["The soup is great."]]), tmp_path / "report.html"
    flags, put = (
        ["analyze", source, "--model", model, "--output", tmp_path / "out.csv", "--report", report],
        files._put_in_place,
    )

    def until_the_report(draft, target, may_replace):
        if target == report:
            raise KeyboardInterrupt
        put(draft, target, may_replace)

    with monkeypatch.context() as patch:
        patch.setattr(files, "_put_in_place", until_the_report)
        command(*flags, status=130)
    assert (tmp_path / "out.csv").exists()
    report.write_text("someone else's")
    assert "report.html already exists" in refusal(*flags)
    report.unlink()
    assert "Going on" in command(*flags).err and report.exists()
    assert "out.csv already exists" in refusal(*flags)
