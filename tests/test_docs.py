"""The examples in the docs, run as they are written. Training is cut short."""

import re
import shlex

import pytest

from modeling_heat import load
from scripts.benchmarks.publish import PAGES
from scripts.benchmarks.tables import filled

from .support import EXAMPLE, ROOT, approximately, needs_corpora, read_csv, run_python


def blocks(language, page="README.md"):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def commands(start):
    """The arguments of the README's commands that begin with `start`."""
    lines = [line.split(" && ")[-1].removeprefix(".venv/bin/") for line in "".join(blocks("bash")).splitlines()]
    return [shlex.split(line)[1:] for line in lines if line.startswith(start)]


def words(output):
    return re.findall(r"[^\s─]+", output)


def cells(output):
    """With the scores as numbers, as int8 rounds them a little differently on each processor."""
    return [float(word) if re.fullmatch(r"\d\.\d\d", word) else word for word in words(output)]


def test_the_readmes_commands(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    outputs = {
        arguments[0]: command(*arguments, *["--max_steps", 2] * (arguments[0] == "train")).out
        for arguments in commands("heat-absa")
        if "--dataset" not in arguments and arguments != ["app"]  # tests/app runs that one
    }
    assert list(outputs) == ["analyze", "predict", "extract", "train", "export", "push"]
    assert cells(outputs["predict"]) == approximately(cells(blocks("text")[1]), 0.03)
    assert cells(outputs["extract"]) == approximately(cells(blocks("text")[2]), 0.03)
    assert len({row["id"] for row in read_csv(tmp_path / "results.csv")}) == len(
        read_csv(ROOT / "examples/reviews.csv")
    )
    shown = [
        re.findall(r"Problem \d: “(.+?)”: (\d+) reviews", text) for text in (blocks("text")[0], outputs["analyze"])
    ]
    assert len(shown[0]) == 3
    for (_, count), (_, found) in zip(*shown, strict=False):  # int8 can move a few statements, and so a title
        assert int(found) == pytest.approx(int(count), abs=3)
    assert load("runs/clothes-int8").model.config.aspects == ["delivery", "fabric", "fit"]


@needs_corpora
def test_the_readmes_training_on_semeval(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scripts").symlink_to(ROOT / "scripts")
    (launch,), (evaluate,) = commands("accelerate"), commands("heat-absa evaluate")
    shortened = ["--static_vectors", "random", "--num_train_epochs", 1]
    trained = run_python("-m", "accelerate.commands.accelerate_cli", *launch, *shortened).stdout
    assert words(trained.partition("\ntest")[2])[:3] == words(command(*evaluate).out.partition("\nrest14")[2])[:3]
    assert [result["aspect"] for result in load("runs/rest14")(EXAMPLE, ["food"])] == ["food"]


def test_the_python_examples(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(blocks("python")[0], {})
    assert capsys.readouterr().out == blocks("text")[3]
    for example in blocks("python", "docs/python.md"):
        exec(example, {})


def test_the_examples_in_other_languages(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    predict, analyze = (shlex.split(line)[1:] for line in blocks("bash", "docs/languages.md")[0].splitlines())
    assert re.search(r"comida +positive.*\nservice +negative", command(*predict).out)
    assert "Model: multilingual" in command(*analyze).err


def test_tables_show_the_committed_results():
    for page in PAGES:
        assert page.read_text(encoding="utf-8") == filled(page.read_text(encoding="utf-8")), page.name
