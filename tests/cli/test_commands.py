import json

import pytest

from modeling_heat import Predictor, load

from ..support import EXAMPLE, read_csv, save_statement_model, write_csv


def test_predict_prints_a_table_or_json(command, trained, toy):
    flags = ["predict", EXAMPLE, "--model", trained("static"), "--aspects", "food", "--aspects", " price;"]
    lines = [line.split() for line in command(*flags).out.splitlines()]
    assert lines[2][:2] == ["food", "positive"] and lines[3] == ["price", "not", "mentioned"]
    assert json.loads(command(*flags, "--json").out) == toy(EXAMPLE, ["food", "price"])


def test_a_terminal_gets_highlights_but_no_control_codes_from_the_text(command, trained, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    shown = command("predict", "The soup is great [red] \x1b[2J", "--model", trained("static"), "--aspects", "food").out
    assert "\x1b[1;4msoup" in shown and "\x1b[2J" not in shown and "red" in shown


def test_evaluate_counts_as_a_user_would(command, trained, toy_file):
    absa, rows = load(trained("paper")), read_csv(toy_file)
    results = absa([{"text": row["text"], "aspects": [row["aspect"]]} for row in rows])
    accuracy = sum(result["label"] == row["label"] for (result,), row in zip(results, rows, strict=True)) / len(rows)
    flags = ["evaluate", "--model", trained("paper"), "--test-file", toy_file]
    assert json.loads(command(*flags, "--json").out)["accuracy"] == pytest.approx(accuracy)
    assert f"{100 * accuracy:.1f}" in command(*flags).out


def test_mistakes_give_one_message(refusal, trained, tmp_path):
    model = ["--model", trained("static")]
    file = write_csv(tmp_path / "a.csv", [("text", "aspect", "label"), (EXAMPLE, "food", "tasty")])
    assert "label 'tasty', and the model knows negative" in refusal("evaluate", *model, "--test_file", file)
    assert "Unknown dataset 'rest99'" in refusal("evaluate", *model, "--dataset", "rest99")
    assert "is not a folder" in refusal("predict", "a", "--model", tmp_path / "nowhere")
    assert "device 'cuda:99' is not available" in refusal("predict", "a", *model, "--device", "cuda:99")


def test_statements_are_printed_as_a_table_or_json(command, refusal, trained, tmp_path):
    folder = save_statement_model(tmp_path)
    flags = ["statements", EXAMPLE, "--model", folder]
    assert (expected := load(folder).statements(EXAMPLE))
    assert json.loads(command(*flags, "--json").out) == expected
    rows = command(*flags).out.splitlines()[2:]
    for row, found in zip(rows, expected, strict=True):
        assert row.startswith(found["kind"]) and row.rstrip().endswith(found["text"])
    assert "no problem, request or praise" in command("statements", "", "--model", folder).out
    assert "cannot read statements" in refusal("statements", EXAMPLE, "--model", trained("static"))


@pytest.mark.parametrize(("name", "method"), [("predict", "__call__"), ("extract", "extract"), ("statements",) * 2])
def test_a_heading_reaches_the_model(command, name, method):
    read, heading = getattr(Predictor.load(), method), "What could we improve?"
    printed = json.loads(command(name, EXAMPLE, "--heading", heading, "--json").out)
    assert printed == read({"text": EXAMPLE, "heading": heading}) != read(EXAMPLE)


def test_train_refuses_a_flag_that_transformers_lacks(command, toy_file, tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        command("train", "--train_file", toy_file, "--output_dir", tmp_path / "model", "--num_epochs", 3)
    assert "unrecognized arguments: --num_epochs" in capsys.readouterr().err and not any(tmp_path.iterdir())
