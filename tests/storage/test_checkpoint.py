import itertools
import json
import os
import shutil
import signal
import sys
from pathlib import Path
from unittest import mock

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel

from modeling_heat import HeatError, Predictor, load
from modeling_heat.storage.checkpoint import replacing_folder
from modeling_heat.storage.folders import BUNDLED, STARTER, model_folder

from ..support import EXAMPLE, ROOT, approximately, random_model, run_python

FIXTURES = ROOT / "tests" / "fixtures"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.fixture
def folder(trained, tmp_path):
    return shutil.copytree(trained("static"), tmp_path / "model")


@pytest.mark.parametrize("kind", ["static", "paper", "contextual", "joined"])
def test_saving_again_keeps_files_ids_and_logits(kind, trained, tmp_path):
    first = load(trained(kind))
    first.save_pretrained(tmp_path)
    second = load(tmp_path)
    before, after = (absa.tokenizer(EXAMPLE, "food", return_tensors="pt") for absa in (first, second))
    assert all(torch.equal(before[name], after[name]) for name in before)
    assert torch.equal(first.model(**before).logits, second.model(**after).logits)
    assert contents(tmp_path).keys() == contents(trained(kind)).keys() - {"README.md"}
    config = json.loads((tmp_path / "config.json").read_bytes())
    assert config["format_version"] == 1 and "aspect-sentiment" in config["custom_pipelines"]


@pytest.mark.parametrize("stored", sorted(folder.name for folder in FIXTURES.glob("format-*")))
def test_stored_checkpoints_still_open(stored):
    """These folders stand for what users have saved. They are never made again."""
    expected = json.loads((FIXTURES / stored / "expected.json").read_bytes())
    results = load(FIXTURES / stored)(expected["texts"], expected["aspects"], mention_threshold=0)
    assert results == approximately([[{"opinions": [], **result} for result in row] for row in expected["results"]])
    predictor = Predictor.load(FIXTURES / stored)
    assert predictor(expected["texts"], expected["aspects"], mention_threshold=0) == results
    if "statements" in expected:
        readings = predictor.read_fully(expected["texts"], [])
        assert [reading.statements for reading in readings] == approximately(expected["statements"])
        assert [reading.vectors.tolist() for reading in readings] == approximately(expected["vectors"])


def newer(folder):
    config = json.loads((folder / "config.json").read_bytes())
    (folder / "config.json").write_text(json.dumps(config | {"format_version": 4}))


def cut_off(folder):
    os.truncate(folder / "model.safetensors", (folder / "model.safetensors").stat().st_size - 100)


def lacking(folder):
    weights = load_file(folder / "model.safetensors")
    save_file({name: value for name, value in weights.items() if "grus.1" not in name}, folder / "model.safetensors")


@pytest.mark.parametrize("opener", [load, AutoModel.from_pretrained])
@pytest.mark.parametrize(
    ("damage", "message"), [(newer, "version 4.*Upgrade"), (cut_off, "cut off"), (lacking, "lacks 8 of its weights")]
)
def test_damage_is_an_error(folder, opener, damage, message):
    damage(folder)
    with pytest.raises(HeatError, match=message):
        opener(folder)


@pytest.mark.parametrize("name", ["model.safetensors", "config.json", "tokenizer.json"])
def test_a_missing_file_is_named(folder, name):
    (folder / name).unlink()
    with pytest.raises(HeatError, match=name):
        load(folder)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_killed_save_leaves_the_previous_model(folder, trained):
    before, other = contents(folder), load(trained("paper"))
    if (child := os.fork()) == 0:  # dies after the weights are written, before the tokenizer is
        other.tokenizer.save_pretrained = lambda _: os.kill(os.getpid(), signal.SIGKILL)
        try:
            other.save_pretrained(folder)
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
    assert contents(folder) == before
    assert len(list(folder.glob(".saving-*"))) == 1
    load(folder).save_pretrained(folder)
    assert set(os.listdir(folder)) == before.keys() and os.listdir(folder.parent) == ["model"]


def save_files(folder, files, kill_at=None):
    """Save in another process, which dies just before its `kill_at`th rename or deletion. Returns its exit code."""
    if (child := os.fork()) == 0:
        steps = itertools.count()

        def die(event, _):
            if event in ("os.rename", "os.remove", "os.rmdir") and next(steps) == kill_at:
                os.kill(os.getpid(), signal.SIGKILL)

        try:
            with replacing_folder(folder) as staged:
                for name, content in files.items():
                    (staged / name).write_bytes(content)
                sys.addaudithook(die)
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_kill_at_any_step_leaves_one_whole_model_or_the_other(tmp_path):
    old, new = (contents(FIXTURES / name) for name in ("format-1-onnx", "format-2-matched"))
    outcomes = []
    for step in itertools.count():
        save_files(folder := tmp_path / str(step), old)
        status = save_files(folder, new, kill_at=step)
        untouched = {name: content for name, content in contents(folder).items() if not name.startswith(".")}
        assert untouched in (old, new) or "config.json" not in untouched  # other loaders never see a mix
        found = {name: content for name, content in contents(model_folder(folder)).items() if name[0] != "."}
        outcomes.append([old, new].index(found))
        if status != -signal.SIGKILL:
            break
    assert status == 0 and outcomes == sorted(outcomes) and outcomes[0] == 0 and sum(outcomes) > len(new)


def linked(source, place):
    """A folder of symbolic links to files of other names, each in a folder of its own, as package stores make."""
    (place / "links").mkdir()
    for number, file in enumerate(source.iterdir()):
        (store := place / str(number)).mkdir()
        (place / "links" / file.name).symlink_to(shutil.copy(file, store / "blob"))
    return place / "links"


@pytest.mark.parametrize("stored", ["format-2-matched", "format-2-onnx"])
def test_a_folder_of_links_loads_and_a_broken_link_is_named(stored, tmp_path):
    links = linked(FIXTURES / stored, tmp_path)
    assert Predictor.load(links)(EXAMPLE) == Predictor.load(FIXTURES / stored)(EXAMPLE)
    (weights,) = links.glob("model.*")
    weights.resolve().unlink()
    with pytest.raises(HeatError, match=f"{weights.name} is a symbolic link to .*does not exist"):
        Predictor.load(links)


def test_the_starter_runs_where_it_was_installed_as_links(tmp_path, monkeypatch):
    expected, links = Predictor.load()(EXAMPLE), linked(STARTER, tmp_path)
    monkeypatch.setitem(BUNDLED, "starter", links)
    predictor = Predictor.load(links)
    assert predictor.backend.name == "int8" and predictor(EXAMPLE) == expected


def test_a_save_leaves_one_that_is_under_way_alone(folder):
    save = "from modeling_heat.storage.checkpoint import replacing_folder\n"
    save += f"with replacing_folder({str(folder)!r}) as f: (f / 'b').touch()"
    with replacing_folder(folder) as staged:
        (staged / "a").touch()
        run_python("-c", save)
    assert {"a", "b"} < contents(folder).keys()


def test_saving_needs_no_is_mount(folder, tmp_path, monkeypatch):
    """On Windows it raises, until Python 3.12."""
    monkeypatch.setattr(Path, "is_mount", mock.Mock(side_effect=NotImplementedError))
    load(folder).save_pretrained(tmp_path / "copy")
    assert contents(tmp_path / "copy")["model.safetensors"] == contents(folder)["model.safetensors"]


def test_another_model_takes_the_card_record_and_code_of_the_one_before(folder):
    (folder / "onnx_backend.py").write_text("left by an export")
    random_model().save_pretrained(folder)
    assert not {"README.md", "training_run.json", "onnx_backend.py"} & contents(folder).keys()


def test_the_same_model_keeps_its_edited_card(folder):
    with (folder / "README.md").open("a") as card:
        card.write("My own notes.")
    before = contents(folder)
    load(folder).save_pretrained(folder)
    assert all(contents(folder)[name] == before[name] for name in ("README.md", "training_run.json"))


@pytest.mark.parametrize("part", ["pipeline", "model", "tokenizer"])
def test_saving_never_replaces_a_users_module_of_the_same_name(part, starter, tmp_path):
    (tmp_path / "errors.py").write_text("class Mine(Exception): ...")
    with pytest.raises(HeatError, match="would replace your errors.py"):
        getattr(starter, part, starter).save_pretrained(tmp_path)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"errors.py": "class Mine(Exception): ..."}


def test_saving_keeps_the_users_other_files(folder, trained):
    (folder / "notes").mkdir()
    (folder / "notes" / "mine.txt").write_text("keep")
    (folder / "README.md").write_text("A project's own page, on\n- heat\n")
    (folder / "model.onnx").write_text("the graph of the model that is replaced")
    load(trained("paper")).save_pretrained(folder)
    assert (folder / "model.safetensors").stat().st_mode == (folder / "notes" / "mine.txt").stat().st_mode
    assert (folder / "notes" / "mine.txt").read_text() == "keep" and (folder / "README.md").exists()
    assert load(folder).model.config.aspect_attention == "bernoulli"
