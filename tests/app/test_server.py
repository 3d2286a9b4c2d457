"""What the app's server gives out, and what it refuses."""

import pytest
from fastapi.testclient import TestClient

from modeling_heat.app import exports

from .exports import january

pytestmark = pytest.mark.slow  # Gradio takes seconds to import


@pytest.fixture
def client(runner):
    from modeling_heat.app.server import create_app

    return TestClient(create_app(runner), base_url="http://127.0.0.1")


def test_no_file_outside_the_results_is_served(tmp_path, folder, client):
    (outside := tmp_path / "private.txt").write_text("private words")
    (folder.results / "link.txt").symlink_to(outside)
    (folder.results / "results.csv").write_text("results")
    assert client.get("/work/results/results.csv").text == "results"
    for path in ("work/results/link.txt", "work/results/%2e%2e/%2e%2e/private.txt", f"gradio_api/file={outside}"):
        response = client.get(f"/{path}")
        assert response.status_code in (403, 404) and "private words" not in response.text
    assert client.post("/gradio_api/upload", files={"files": ("a.txt", b"a")}).status_code == 403


def test_only_its_own_page_is_answered(folder, client):
    change = {"set": [{"text": "Fine.", "aspect": "price", "label": "positive"}]}
    assert client.patch("/work/corrections", json=change, headers={"Origin": "http://127.0.0.1:1"}).status_code == 403
    assert client.get("/work/corrections", headers={"Host": "other.invalid"}).status_code == 400
    assert client.patch("/work/corrections", json={"set": [{"text": 1}]}).status_code == 422
    assert not folder.corrections.exists()
    assert client.get("/config").json()["analytics_enabled"] is False


def test_an_upload_stays_in_the_folder_and_within_the_limit(tmp_path, folder, client, monkeypatch):
    def upload(name, content):
        return client.put("/work/exports", params={"name": name}, content=content).json()["message"]

    content = january(tmp_path).read_bytes()
    assert upload("../../up.csv", content).startswith("Added _.._up.csv")
    assert upload("a.pdf", b"%PDF-1.4").startswith("a.pdf is a PDF")
    monkeypatch.setattr(exports, "MAX_BYTES", len(content))
    assert upload("large.csv", content + b"\n").startswith("large.csv is larger than")
    assert [file.name for file in folder.path.rglob("*.csv")] == ["_.._up.csv"]
