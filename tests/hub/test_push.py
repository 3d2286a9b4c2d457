import json
import threading
from pathlib import Path

import pytest
from huggingface_hub import ModelCard, constants

from modeling_heat import load

from ..support import EXAMPLE, approximately, run_python, toy_rows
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
    assert hub.commits == []
