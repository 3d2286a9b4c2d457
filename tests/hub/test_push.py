import copy
import json
import shutil
import threading
from pathlib import Path

import pytest
from huggingface_hub import ModelCard, constants
from transformers import AutoModel, pipeline

from modeling_heat import HeatError, export, load

from ..support import EXAMPLE, approximately, random_model, run_python, toy_rows
from ..training.test_run import SMALL
from .loopback import HUB, TOKEN


@pytest.fixture
def hub(monkeypatch, tmp_path):
    HUB.empty()
    threading.Thread(target=HUB.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "own-cache"))
    monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "no-token"))
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield HUB
    HUB.shutdown()


@pytest.mark.slow
def test_a_stranger_loads_what_was_pushed_and_again_offline(hub, command, trained, tmp_path):
    repos, expected = {"org/heat-absa": trained("static"), "org/contextual": trained("contextual")}, {}
    for repo, folder in repos.items():
        command("push", "--model", folder, "--repo_id", repo)
        absa = load(folder)
        logits = absa.model(**absa.tokenizer(EXAMPLE, "food", return_tensors="pt")).logits.tolist()
        expected[repo] = {"logits": logits, "results": [absa(EXAMPLE, ["food", "service"])] * 3}
    assert hub.commits == [(repo, "main") for repo in repos]

    home = tmp_path / "home"
    env = {"HF_HOME": str(home), "HF_HUB_CACHE": str(home / "hub")}
    for offline in "01":
        hub.requests.clear()
        arguments = ["-P", Path(__file__).with_name("stranger.py"), EXAMPLE, tmp_path / offline, *repos]
        lines = run_python(*arguments, env=env | {"HF_HUB_OFFLINE": offline}, cwd=tmp_path).stdout.splitlines()
        assert json.loads(lines[-1]) == approximately(expected)
        assert lines[0].startswith("food positive") and lines[1].startswith("service negative")  # the card's example
        assert bool(hub.requests) == (offline == "0")
    assert load("org/heat-absa")(EXAMPLE, ["food", "service"]) == expected["org/heat-absa"]["results"][0]


@pytest.mark.slow
def test_the_multilingual_model_is_pushed_in_8_bits_and_runs_without_the_package(hub, command, tmp_path):
    command("push", "--model", "multilingual", "--repo_id", "org/heat-absa")
    home = tmp_path / "home"
    env = {"HF_HOME": str(home), "HF_HUB_CACHE": str(home / "hub"), "HF_HUB_OFFLINE": "0"}
    arguments = ["-P", Path(__file__).with_name("stranger.py"), EXAMPLE, tmp_path / "saved", "org/heat-absa"]
    found = json.loads(run_python(*arguments, env=env, cwd=tmp_path).stdout.splitlines()[-1])
    assert found["org/heat-absa"]["results"][0] == approximately(load("multilingual")(EXAMPLE, ["food", "service"]))
    assert next(home.rglob("model.safetensors")).stat().st_size < 60_000_000


def test_training_pushes_no_state_path_or_text(hub, command, toy_file, tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "optimizer.pt").write_bytes(b"state")
    flags = ["--push_to_hub", "--hub_model_id", "org/own", "--private", "--revision", "trial", "--max_steps", 2]
    command("train", "--train_file", toy_file, *SMALL, *flags, "--output_dir", tmp_path / "model")
    files = hub.files["org/own"]
    assert hub.commits == [("org/own", "trial")] and hub.private["org/own"]
    assert {Path(name).suffix for name in files} == {".json", ".md", ".py", ".safetensors", ".txt"}
    for secret in (str(tmp_path.parent), toy_file.name, TOKEN, toy_rows(1)[0][0]):
        assert not any(secret.encode() in content for content in files.values())
    card = ModelCard(files["README.md"].decode())
    assert card.data.model_name == "own" and 'model="org/own"' in card.text


def test_the_pipeline_pushes_a_complete_folder(hub, trained):
    load(trained("static")).push_to_hub("org/piped")
    assert hub.commits == [("org/piped", "main")]
    assert hub.files["org/piped"].keys() == {path.name for path in trained("static").iterdir()}


def test_push_to_hub_takes_the_options_of_transformers(hub, trained):
    options = {"revision": "trial", "private": True, "commit_message": "Try", "tags": ["mine"], "max_shard_size": "1GB"}
    load(trained("static")).push_to_hub("org/piped", **options)
    assert hub.commits == [("org/piped", "trial")] and "/api/models/org/piped/branch/trial" in hub.requests
    assert hub.private["org/piped"] and "mine" in ModelCard(hub.files["org/piped"]["README.md"].decode()).data.tags


def test_a_dry_run_contacts_nobody(hub, command, trained):
    assert "model.safetensors" in command("push", "--model", trained("static"), "--repo_id", "a/b", "--dry-run").out
    assert hub.requests == []


@pytest.mark.parametrize(("token", "message"), [("", "no Hugging Face token"), ("hf_read", "write permission")])
def test_a_refusal_comes_before_training(hub, refusal, toy_file, tmp_path, monkeypatch, token, message):
    monkeypatch.setenv("HF_TOKEN", token)
    flags = ["--push_to_hub", "--repo_id", "org/own", "--output_dir", tmp_path / "model"]
    assert message in refusal("train", "--train_file", toy_file, *SMALL, *flags)
    assert not (tmp_path / "model").exists()


def test_a_failed_upload_says_how_to_retry(hub, command, refusal, toy_file, tmp_path):
    hub.failing = True
    flags = ["--push_to_hub", "--repo_id", "org/own", "--max_steps", 2, "--output_dir", tmp_path / "model"]
    retry = refusal("train", "--train_file", toy_file, *SMALL, *flags).partition("To retry: heat-absa ")[2]
    hub.failing = False
    command(*retry.split())
    assert hub.files["org/own"]["model.safetensors"] == (tmp_path / "model" / "model.safetensors").read_bytes()


def test_a_private_push_never_goes_to_a_public_repository(hub, refusal, trained):
    hub.files["org/open"], hub.private["org/open"] = {}, False
    assert "is public" in refusal("push", "--model", trained("static"), "--repo_id", "org/open", "--private")
    with pytest.raises(HeatError, match="is public"):
        load(trained("static")).push_to_hub("org/open", private=True)
    assert hub.commits == []


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("way", ["command", "pipeline", "model"])
def test_weights_pushed_over_an_export_take_its_place(hub, command, trained, tmp_path, way):
    export(trained("static"), tmp_path / "export")
    hub.files["org/own"], hub.private["org/own"] = contents(tmp_path / "export") | {"notes.txt": b"mine"}, False
    if way == "command":
        command("push", "--model", trained("paper"), "--repo_id", "org/own")
    else:
        absa = load(trained("paper"))
        (absa if way == "pipeline" else absa.model).push_to_hub("org/own")
    assert len(hub.commits) == 1
    assert hub.files["org/own"].keys() == {*contents(trained("paper")), "notes.txt"}
    assert load("org/own")(EXAMPLE, ["food"]) == load(trained("paper"))(EXAMPLE, ["food"])


def test_an_export_pushed_over_weights_takes_their_place(hub, command, trained, tmp_path):
    export(trained("static"), tmp_path / "export")
    hub.files["org/own"], hub.private["org/own"] = contents(trained("paper")), False
    command("push", "--model", tmp_path / "export", "--repo_id", "org/own")
    assert [name for name in hub.files["org/own"] if name.startswith("model.")] == ["model.onnx"]


def test_a_model_with_no_tokenizer_beside_it_says_so(hub):
    with pytest.warns(UserWarning, match="Push its tokenizer too"):
        random_model().push_to_hub("org/bare", private=True)
    assert "model.safetensors" in hub.files["org/bare"] and hub.private["org/bare"]


@pytest.mark.parametrize("opener", [load, AutoModel.from_pretrained, lambda name: pipeline("aspect-sentiment", name)])
def test_the_record_follows_a_hub_model_that_is_saved_again(hub, trained, tmp_path, opener):
    hub.files["org/own"], hub.private["org/own"] = contents(trained("static")), False
    loaded = opener("org/own")
    copy.deepcopy(loaded).save_pretrained(tmp_path / "copy")
    assert (tmp_path / "copy" / "training_run.json").read_bytes() == hub.files["org/own"]["training_run.json"]


def test_a_language_with_a_region_makes_a_card_that_the_hub_takes(hub, command, toy_file, tmp_path):
    flags = ["--push_to_hub", "--repo_id", "org/own", "--max_steps", 1, "--language", "zh-CN"]
    command("train", "--train_file", toy_file, *SMALL, *flags, "--output_dir", tmp_path / "model")
    metadata = ModelCard(hub.files["org/own"]["README.md"].decode()).data
    assert (metadata.language, metadata.language_bcp47) == ("zh", ["zh-CN"])


def test_the_hubs_reason_for_refusing_a_card_is_shown(hub, refusal, trained, tmp_path):
    card = shutil.copytree(trained("static"), tmp_path / "model") / "README.md"
    card.write_text(card.read_text().replace("language: en", "language: English"))
    assert 'with value "English" is not valid' in refusal("push", "--model", card.parent, "--repo_id", "org/own")
