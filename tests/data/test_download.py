import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from huggingface_hub import constants

from modeling_heat import HeatError
from modeling_heat.data import download

CONTENT = b"<sentences/>"


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The folder behind a loopback server that stands for a corpus's address."""
    folder = tmp_path / "served"
    folder.mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        urls = [f"http://127.0.0.1:{server.server_port}/{name}" for name in ("gone.xml", "a.xml")]
        source = {"sha256": hashlib.sha256(CONTENT).hexdigest(), "urls": urls}
        monkeypatch.setattr(download, "sources", lambda: {"toy/a.xml": source, "toy/b.xml": source})
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.delenv("HEAT_DATA_DIR", raising=False)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield folder
        server.shutdown()


def test_a_download_is_cached_and_shows_its_terms_once(served, capsys):
    (served / "a.xml").write_bytes(CONTENT)
    paths = [download.corpus_file(name, None, "The terms.") for name in ("toy/a.xml", "toy/b.xml")]
    (served / "a.xml").unlink()
    assert download.corpus_file("toy/a.xml", None, "The terms.") == paths[0]
    assert paths[0].read_bytes() == CONTENT and capsys.readouterr().err.count("The terms.") == 1


def test_a_wrong_checksum_leaves_no_file(served, tmp_path):
    (served / "a.xml").write_bytes(CONTENT[:-1])
    with pytest.raises(HeatError, match="wrong checksum.*save it as"):
        download.corpus_file("toy/a.xml", None, "")
    assert [path.name for path in (tmp_path / "heat-absa" / "toy").iterdir()] == ["TERMS.txt"]


def test_a_changed_local_file_is_refused(served):
    (served / "toy").mkdir()
    (served / "toy" / "a.xml").write_bytes(b"other")
    with pytest.raises(HeatError, match="has the checksum .*; expected .*Download"):
        download.corpus_file("toy/a.xml", served, "")


def test_offline_the_error_says_which_file_to_put_where(served, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(HeatError, match="Download http.* and save it as .*heat-absa.toy.a.xml"):
        download.corpus_file("toy/a.xml", None, "")
