import json
import os
import shutil

import onnx
import pytest

from modeling_heat import HeatError, load
from modeling_heat.hub import export as exporting

from ..support import EXAMPLE, approximately, toy_rows

TEXTS = [
    EXAMPLE,
    "",
    "soup",
    "😍 The bread is lovely 😍😍",
    "  ",
    "the staff is poor and " * 40,
    *{*next(zip(*toy_rows(20), strict=True))},
]


@pytest.fixture(scope="module")
def exported(trained, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    exporting.export(trained("static"), folder)
    return folder


@pytest.mark.parametrize("kind", ["static", "paper", "contextual", "joined"])
def test_onnx_gives_pytorchs_results(kind, trained):
    ours, theirs = load(trained(kind), backend="onnx"), load(trained(kind))
    for aspects in (["service"], ["food", "price", "service"] * 3):
        assert ours(TEXTS, aspects) == approximately(theirs(TEXTS, aspects))
    assert ours("the", ["price"]) == approximately(theirs("the", ["price"]))  # often nothing is left to judge
    if kind == "contextual":
        aspects = [{"start": 4, "end": 10}, "a name of many words"]
        assert ours(EXAMPLE, aspects) == approximately(theirs(EXAMPLE, aspects))


def test_an_exact_export_of_the_starter_has_its_hints_spans_and_opinions(starter):
    aspects = ["food", {"name": "crew", "hints": ["staff"]}]
    items = [*TEXTS, "Pros: the soup. Cons: the wait.", {"text": EXAMPLE, "aspects": [{"start": 4, "end": 10}]}]
    ours = load(backend="onnx").predictor
    assert [[*reading] for reading in ours.read(items, aspects)] == approximately(
        [[*reading] for reading in starter.predictor.read(items, aspects)], 1e-3
    )
    assert ours.extract(EXAMPLE) == approximately(starter.extract(EXAMPLE), 1e-3)


def test_the_commands_recognise_an_export(command, exported, toy):
    assert json.loads(command("predict", EXAMPLE, "--model", exported, "--json").out) == approximately(toy(EXAMPLE))


def test_int8_is_smaller_and_close(command, starter, tmp_path):
    assert "Against PyTorch" in command("export", "--output_dir", tmp_path, "--quantize").out
    assert (tmp_path / "model.onnx").stat().st_size < 1.3 * starter.model.num_parameters()
    ours, theirs = ([one["label"] for one in absa(EXAMPLE, ["food", "service"])] for absa in (load(tmp_path), starter))
    assert ours == theirs


def test_an_encoder_that_int8_upsets_keeps_its_last_matrices_exact(trained, tmp_path, monkeypatch):
    first = exporting.export(trained("contextual"), tmp_path / "all", quantize=True)
    monkeypatch.setattr(exporting, "INT8_TOLERANCE", 1.9 * first.mean_difference)
    exporting.export(trained("contextual"), tmp_path / "most", quantize=True)
    graphs = (onnx.load(tmp_path / name / "model.onnx").graph for name in ("all", "most"))
    assert [sum(node.op_type == "MatMulIntegerToFloat" for node in graph.node) for graph in graphs] == [12, 10]


def test_an_export_that_disagrees_is_not_kept(trained, tmp_path, monkeypatch):
    trace_graph, other = exporting.trace_graph, load(trained("static")).model
    other.classifier.weight.data.neg_()
    monkeypatch.setattr(exporting, "trace_graph", lambda _: trace_graph(other))
    with pytest.raises(HeatError, match="differ from PyTorch"):
        exporting.export(trained("static"), tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_mistakes_are_named(refusal, trained, exported, tmp_path):
    assert "--overwrite" in refusal("export", "--model", trained("static"), "--output_dir", exported)
    assert "folder of its own" in refusal("export", "--model", trained("static"), "--output_dir", trained("static"))
    assert "is an ONNX export" in refusal("predict", "a", "--model", exported, "--backend", "torch")
    os.truncate(shutil.copytree(exported, tmp_path / "cut") / "model.onnx", 1000)
    assert "cut off or damaged" in refusal("predict", "a", "--model", tmp_path / "cut")
    assert "device" in refusal("predict", "a", "--model", exported, "--device", "99")


def test_an_export_leaves_the_users_own_source_files_alone(refusal, trained, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "settings.py").write_text("DEBUG = True")
    assert "already holds settings.py" in refusal("export", "--model", trained("static"), "--output_dir", "~")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["DEBUG = True"]
