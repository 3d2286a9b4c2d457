import errno
import io
import json
import sys

import openpyxl
import pyarrow.parquet
import pytest

from modeling_heat import analyze
from modeling_heat.analysis.progress import Progress

from ..support import EXAMPLE, kill_when, launch_two_processes, read_csv, toy_rows, write_csv
from ..tables.forms import FORMS, GRID

OURS = ["row", "aspect", "label", "score", "terms", "evidence", "note"]


@pytest.fixture
def model(trained):
    return trained("static")


@pytest.fixture(scope="module")
def long_job(trained, tmp_path_factory):
    """The flags of a job of several chunks, and the folder of its uninterrupted run."""
    folder, texts = tmp_path_factory.mktemp("long"), [row[0] for row in toy_rows(500)]
    source = write_csv(folder / "in.csv", [("id", "text"), *((n, texts[n % len(texts)]) for n in range(4500))])
    analyze(source, folder / "out.csv", report=folder / "report.html", model=trained("static"))

    def flags(to):
        return [source, "--model", trained("static"), "--output", to / "out.csv", "--report", to / "report.html"]

    return flags, folder


def same_files(first, second):
    names = sorted(path.name for path in first.iterdir())
    return names == ["out.csv", "report.html"] and all(
        (first / name).read_bytes() == (second / name).read_bytes() for name in names
    )


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_clean_files_result(name, model, tmp_path):
    FORMS[name](tmp_path / name, GRID)
    analyze(tmp_path / name, tmp_path / "ours.csv", model=model)
    analyze(write_csv(tmp_path / "reference.csv", GRID), tmp_path / "theirs.csv", model=model)
    ours, theirs = ([list(row.values()) for row in read_csv(tmp_path / file)] for file in ("ours.csv", "theirs.csv"))
    assert ours == theirs and ours[0][0] == "007"


def test_standard_input(command, model, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"{EXAMPLE}\nThe bill is poor.\n".encode())))
    command("analyze", "-", "--model", model, "--output", tmp_path / "out.csv")
    found = [(row["row"], row["aspect"], row["label"], row["terms"]) for row in read_csv(tmp_path / "out.csv")]
    assert found == [
        ("1", "food", "positive", "tastes"),
        ("1", "service", "negative", "service"),
        ("2", "price", "negative", "bill"),
    ]


def test_no_row_vanishes(command, model, tmp_path):
    rows = [("id", "text"), (1, "The soup is great."), (2, ""), (3, "a " * 100_001), (4, "The bill is poor.")]
    flags = ["--model", model, "--aspects", "food", "--output", tmp_path / "out.jsonl"]
    shown = command("analyze", write_csv(tmp_path / "in.csv", rows), *flags).out
    results = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    assert [(row["id"], row["label"], row["note"]) for row in results] == [
        ("1", "positive", None),
        ("2", None, "the text is empty"),
        ("3", None, "the text is over 200,000 characters"),
        ("4", None, None),
    ]
    assert "4 rows of 'text'; 1 with none" in shown and shown.count("1 not judged") == 2


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_text_stays_text_and_clashing_names_lose_nothing(suffix, model, tmp_path):
    rows = [("text", "label", "change", "id"), ("=SUM(1) the soup is great", "@mine", "-5", "007")]
    output = tmp_path / f"out.{suffix}"
    analyze(write_csv(tmp_path / "in.csv", rows), output, model=model, aspects=["food"])
    if suffix == "xlsx":
        header, cells = openpyxl.load_workbook(output).active.rows
        assert "f" not in {cell.data_type for cell in cells}
        row = {name.value: cell.value for name, cell in zip(header, cells, strict=True)}
    else:
        read = {"csv": read_csv, "jsonl": lambda path: [json.loads(path.read_bytes())]}
        (row,) = read.get(suffix, lambda path: pyarrow.parquet.read_table(path).to_pylist())(output)
    guard = "'" * (suffix == "csv")
    assert list(row) == ["text", "input_label", "change", "id", *OURS]
    assert list(row.values())[:4] == [guard + rows[1][0], guard + "@mine", "-5", "007"] and row["label"] == "positive"


def test_nothing_is_overwritten_unasked_and_the_input_never(command, refusal, model, tmp_path):
    source, output = write_csv(tmp_path / "in.csv", GRID), tmp_path / "out.csv"
    output.write_text("mine")
    flags = ["analyze", source, "--model", model, "--output"]
    assert "--overwrite" in refusal(*flags, output) and output.read_text() == "mine"
    (tmp_path / "link.csv").symlink_to(source)
    assert "is the input" in refusal(*flags, tmp_path / "link.csv", "--overwrite")
    command(*flags, output, "--overwrite")
    assert list(read_csv(output)[0])[-7:] == OURS


def test_a_killed_run_goes_on_to_the_same_files(command, long_job, tmp_path):
    flags, whole = long_job
    kill_when(lambda: any(tmp_path.glob(".*/*/0.json.gz")), "analyze", *flags(tmp_path))
    assert not (tmp_path / "out.csv").exists()
    assert "Going on" in command("analyze", *flags(tmp_path)).err
    assert same_files(tmp_path, whole)


def test_a_full_disk_loses_no_finished_work(command, refusal, long_job, tmp_path, monkeypatch):
    (flags, whole), write = long_job, Progress.write

    def until_full(progress, index, content):
        if index == 3:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(progress, index, content)

    with monkeypatch.context() as patch:
        patch.setattr(Progress, "write", until_full)
        assert "Run the same command again" in refusal("analyze", *flags(tmp_path))
    assert not (tmp_path / "out.csv").exists()
    assert "3000/4500" in command("analyze", *flags(tmp_path)).err and same_files(tmp_path, whole)


def test_two_processes_give_the_files_of_one(long_job, tmp_path, free_port):
    flags, whole = long_job
    assert launch_two_processes("analyze.py", *flags(tmp_path), port=free_port).stdout.count("4,500 rows") == 1
    assert same_files(tmp_path, whole)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--text_column", "body"], "no column 'body'. Choose one of: id, review, branch"),
        (["--aspects", "parking"], "does not know the aspect 'parking'"),
        (["--group_by", "shop"], "no column 'shop'"),
        (["--report", "report.pdf"], "End its name with .html"),
        (["--date_format", "%Y"], "Give --date_column too"),
        (["--encoding", "hex"], "Unknown encoding"),
        (["--output", "in.csv/out.csv"], "in.csv is a file"),
        (["--output", "out.pdf"], "End its name with one of"),
    ],
)
def test_mistakes_are_named_before_anything_is_written(refusal, model, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    source = write_csv(tmp_path / "in.csv", GRID)
    assert message in refusal("analyze", source, "--model", model, "--output", "out.csv", *flags)
    assert list(tmp_path.iterdir()) == [source]
