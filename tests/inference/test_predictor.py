"""The predictor without transformers: what it imports, how it travels, and aspects with hints."""

import json
import pickle
import shutil
from random import Random

import pytest
from transformers import AutoModel, AutoTokenizer

from modeling_heat import HeatError, Predictor, load
from modeling_heat.tables.aspects_file import aspects_file_text, read_aspects_file
from scripts.starter.own_data import written

from ..support import EXAMPLE, ROOT, approximately, run_python

HEAVY = "{'torch', 'transformers', 'onnx', 'datasets', 'accelerate'}"


@pytest.fixture(scope="module")
def default():
    return Predictor.load()


@pytest.fixture(scope="module")
def texts():
    return Random(0).sample([text.text for domain in written() for text in domain.texts], 300)


def test_the_commands_import_no_torch_and_send_no_telemetry(tmp_path):
    program = f"""
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
from modeling_heat.cli import main
assert main(["predict", {EXAMPLE!r}]) == main(["extract", {EXAMPLE!r}]) == 0
assert main(["analyze", {str(ROOT / "examples/labelled.csv")!r}, "--discover", "--output", "results.csv"]) == 0
assert not {HEAVY} & set(sys.modules) and os.environ["ORT_DISABLE_TELEMETRY"] == "1"
"""
    assert "dreadful" in run_python("-c", program, cwd=tmp_path).stdout


@pytest.mark.parametrize(
    "imports",
    [
        "modeling_heat, transformers",
        "transformers, modeling_heat",
        "modeling_heat.model.tokenization_heat, transformers",
        *(
            pytest.param(f"modeling_heat.{module}, transformers", marks=pytest.mark.slow)
            for module in ("hub.pipeline_heat", "hub.registration", "storage.upload", "training.trainer")
        ),
    ],
)
def test_the_auto_classes_are_registered_whatever_is_imported_first(imports):
    run_python("-c", f"import {imports}; transformers.AutoConfig.for_model('heat')")


def test_the_starter_runs_as_int8_and_agrees_with_pytorch(default, starter, texts):
    aspects = ["price", "quality", "staff", "ease of use", "comfort"]
    ours, exact = ([result["label"] for row in run(texts, aspects) for result in row] for run in (default, starter))
    assert default.backend.name == "int8" and sum(map(bool, exact)) > 50
    assert sum(a == b for a, b in zip(ours, exact, strict=True)) >= 0.99 * len(exact)


def test_an_int8_result_does_not_depend_on_the_texts_or_aspects_beside_it(default, texts):
    together = default(texts[:120], ["price", "a rather long name for quality"], mention_threshold=0)
    alone = [default(text, ["price"], mention_threshold=0)[0] for text in texts[:120]]
    assert [row[0] for row in together] == approximately(alone, 1e-5)


def test_a_users_own_checkpoint_runs_exactly(trained, toy):
    predictor = Predictor.load(trained("static"))
    assert predictor.backend.name == "torch" and predictor(EXAMPLE) == toy(EXAMPLE)


@pytest.mark.parametrize("backend", ["torch", "onnx"])
@pytest.mark.parametrize("opener", [Predictor.load, load])
def test_a_pickle_gives_the_same_results(opener, backend, trained):
    original = opener(trained("static"), backend=backend)
    assert pickle.loads(pickle.dumps(original))(EXAMPLE) == approximately(original(EXAMPLE), 1e-6)


def test_a_pickle_is_small_and_loads_once_a_process(default):
    pickled = pickle.dumps(default)
    assert len(pickled) < 1000 and str(ROOT).encode() not in pickled
    assert pickle.loads(pickled) is pickle.loads(pickled)


def test_a_pickle_never_opens_as_another_model(trained, tmp_path):
    folder = shutil.copytree(trained("static"), tmp_path / "model")
    predictor = Predictor.load(folder)
    pickled = pickle.dumps(predictor)
    load(trained("paper")).save_pretrained(folder)
    with pytest.raises(HeatError, match="not the model that was pickled"):
        pickle.loads(pickled)
    with pytest.raises(HeatError, match="has changed"):
        pickle.dumps(predictor)


def test_hints_go_through_the_encoder_with_their_name_once_a_call(starter):
    read = []
    with starter.model.tokens.register_forward_hook(lambda _, inputs, __: read.append(inputs[0])):
        rows = list(starter(iter([EXAMPLE] * 40), [{"name": "Fit", "hints": ["size", "too small"]}]))
    assert rows[0][0]["aspect"] == "Fit" and sum(map(len, read)) == 1 + 40
    assert read[0][0].tolist() == starter.tokenizer("fit: size, too small").input_ids


def test_hints_give_a_meaning_to_a_name_that_has_none(default):
    text, hinted = "The courier left it out in the rain.", {"name": "team B", "hints": ["delivery", "courier"]}
    assert [result["label"] for result in default(text, ["team B", hinted])] == [None, "negative"]


def test_a_models_own_hints_serve_every_way_of_asking(starter, tmp_path):
    starter.save_pretrained(tmp_path)
    for file in ("config.json", "tokenizer_config.json"):
        settings = json.loads((tmp_path / file).read_bytes())
        (tmp_path / file).write_text(json.dumps(settings | {"aspect_hints": {"team B": ["waiters"]}}))
    (expected,) = starter(EXAMPLE, [{"name": "team b", "hints": ["waiters"]}], mention_threshold=0)
    assert load(tmp_path)(EXAMPLE, ["team b"], mention_threshold=0) == [expected]
    encoding = AutoTokenizer.from_pretrained(tmp_path)(EXAMPLE, "team b", return_tensors="pt")
    scores = AutoModel.from_pretrained(tmp_path)(**encoding).logits.softmax(-1)[0].tolist()
    assert scores == approximately(list(expected["scores"].values()))


def test_a_model_that_cannot_read_hints_says_so(toy):
    with pytest.warns(UserWarning, match="cannot read hints"):
        assert toy(EXAMPLE, [{"name": "food", "hints": ["soup"]}]) == toy(EXAMPLE, ["food"])


@pytest.mark.parametrize(
    ("aspect", "message"),
    [
        ({"name": "fit", "hints": "size"}, "expected a list"),
        ({"name": "fit", "hint": ["size"]}, "has the key 'hint'"),
        ({"name": "fit", "hints": [3]}, "expected a string"),
        ({"name": " ", "hints": []}, "blank"),
        ({"name": "fit", "hints": ["size"] * 41}, "limit is 40"),
        ({"name": "fit", "hints": ["one two three four five"] * 30}, "fewer hints"),
    ],
)
def test_mistakes_in_hints_are_named(default, aspect, message):
    with pytest.raises(HeatError, match=message):
        default(EXAMPLE, [aspect])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_aspects_file_as_an_editor_saves_it(encoding, tmp_path, command):
    content = "# mine\r\n\r\nfit: size, too small,\r\n  C# support  # for later\r\ncafé: crème brûlée\r\n"
    (file := tmp_path / "aspects.txt").write_bytes(content.encode(encoding))
    hints = {"fit": ["size", "too small"], "C# support": [], "café": ["crème brûlée"]}
    assert read_aspects_file(file) == [{"name": name, "hints": words} for name, words in hints.items()]
    results = json.loads(command("predict", EXAMPLE, "--aspects_file", file, "--json").out)
    assert [result["aspect"] for result in results] == list(hints)


def test_an_example_cannot_become_an_aspect(tmp_path):
    found = [{"name": "ads", "hints": ["adverts"], "share": 0.1, "examples": ["Too many\nprice: none\u2028x"]}]
    (tmp_path / "a.txt").write_text(aspects_file_text(found), encoding="utf-8")
    assert read_aspects_file(tmp_path / "a.txt") == [{"name": "ads", "hints": ["adverts"]}]


@pytest.mark.parametrize(
    ("content", "message"), [("# none", "names no aspect"), ("a\nfit, price", "line 2"), ("fit\nFit: x", "again")]
)
def test_mistakes_in_an_aspects_file_are_named(content, message, tmp_path, refusal):
    (tmp_path / "a.txt").write_text(content)
    assert message in refusal("predict", EXAMPLE, "--aspects_file", tmp_path / "a.txt")
