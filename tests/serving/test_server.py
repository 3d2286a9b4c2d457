import json
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from modeling_heat import Predictor

from ..support import EXAMPLE, ROOT, approximately, toy_rows
from .support import serving

TEXTS = list(dict.fromkeys(row[0] for row in toy_rows(150)))
ASPECTS = ["food", {"name": "service", "hints": ["waiter", "staff"]}]


@contextmanager
def held(server, release):
    """While the model is busy with one request, send others with the function given. Each is in the queue on return."""
    with ThreadPoolExecutor(30) as pool:
        sent = [pool.submit(server.post, f"HOLD {release}")]

        def send(*arguments, **parameters):
            sent.append(pool.submit(server.post, *arguments, **parameters))
            server.wait_for_queue(len(sent))
            return sent[-1]

        try:
            assert server.process.stdout.readline() == "1\n"
            yield send
        finally:
            release.touch()
        assert sent[0].result().status == 200


def test_the_routes_return_what_the_predictor_does(server, predictor):
    mixed = [EXAMPLE, "", "😍 \ud83d soup", {"text": EXAMPLE, "aspects": [{"start": 4, "end": 10}, "\ud83d"]}]
    for inputs in (EXAMPLE, [], [EXAMPLE], mixed, TEXTS):
        assert server.post(inputs).body == approximately(predictor(inputs))
        expected = predictor(inputs, ASPECTS, mention_threshold=0)
        assert server.post(inputs, aspects=ASPECTS, mention_threshold=0).body == approximately(expected)
    assert any(opinions := predictor.extract(TEXTS))
    assert server.post(TEXTS, "/extract", aspects=None).body == approximately(opinions)
    assert server.post(TEXTS[0], "/extract").body == approximately(opinions[0])


def test_statements_of_one_text_or_many(server, predictor):
    assert any(statements := predictor.statements(TEXTS))
    assert server.post(TEXTS, "/statements").body == approximately(statements)
    assert server.post(TEXTS[0], "/statements").body == approximately(statements[0])


def test_every_route_passes_a_heading_to_the_model():
    inputs, predictor = [{"text": text, "heading": "The staff is poor"} for text in TEXTS[:20]], Predictor.load()
    with serving("starter") as server:
        for route, method in (
            ("/predict", predictor),
            ("/extract", predictor.extract),
            ("/statements", predictor.statements),
        ):
            assert server.post(inputs, route).body == approximately(method(inputs), 1e-3)
            assert method(inputs) != method(TEXTS[:20])


def test_concurrent_requests_each_get_their_own_answer(server, predictor):
    asked = [(text, [None, ASPECTS, ["price"]][number % 3]) for number, text in enumerate(TEXTS)]
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda request: server.post(request[0], aspects=request[1]).body, asked))
    assert answers == approximately([predictor(*request) for request in asked], 1e-5)


@pytest.mark.parametrize(
    ("route", "body", "status", "cause"),
    [
        ("/predict", b"", 400, "not JSON"),
        ("/predict", b'{"inputs": "caf\xe9"}', 400, "UTF-8"),
        ("/predict", b"[" * 100_000, 400, "not JSON"),
        ("/predict", {"text": "soup"}, 400, "no 'inputs'"),
        ("/predict", {"inputs": None}, 400, "not a text"),
        ("/predict", {"inputs": [*TEXTS, 7]}, 400, f"Input {len(TEXTS)} is a int"),
        ("/predict", {"inputs": {"\ud83d": 1}}, 400, "expected 'text'"),
        ("/predict", {"inputs": "soup", "parameters": {"top_k": 1}}, 400, "Unknown option 'top_k'"),
        ("/predict", {"inputs": "soup", "parameters": {"aspects": [" "]}}, 400, "blank"),
        ("/predict", {"inputs": "soup", "parameters": {"aspects": ["a " * 50]}}, 400, "tokens; the limit"),
        ("/predict", {"inputs": "soup", "parameters": {"aspects": [{"start": 2, "end": 9}]}}, 400, "span 2:9"),
        ("/predict", {"inputs": "soup", "parameters": {"mention_threshold": 2}}, 400, "from 0 to 1"),
        ("/predict", {"inputs": "soup", "parameters": {"mention_threshold": 10**400}}, 400, "a number from 0 to 1"),
        ("/extract", {"inputs": "soup", "parameters": {"aspects": ["food"]}}, 400, "takes no aspects"),
        ("/extract", {"inputs": {"text": "soup", "aspects": ["food"]}}, 400, "takes none"),
        ("/statements", {"inputs": "soup", "parameters": {"aspects": ["food"]}}, 400, "takes no aspects"),
        ("/statements", {"inputs": {"text": "soup", "aspects": ["food"]}}, 400, "/statements takes none"),
        ("/statements", {"inputs": {"text": "soup", "heading": "a" * 161}}, 400, "160 characters"),
        ("/statements", {"inputs": ["soup"] * 1001}, 413, "1,001 texts"),
        ("/predict", b" " * 20_000_000, 413, "1,000,000 bytes"),
        ("/predict", (b" " * 100_000,) * 11, 413, "1,000,000 bytes"),  # in chunks, with no length declared
        ("/predict", {"inputs": ["soup"] * 1001}, 413, "1,001 texts"),
        ("/predict", {"inputs": "a" * 200_001}, 413, "200,001 characters"),
        ("/predict", {"inputs": ["soup"] * 201, "parameters": {"aspects": ["food"] * 250}}, 413, "50,250"),
        ("/predict", {"inputs": "Soup! " * 20_000}, 413, "sentences times their aspects"),
        ("/predict", {"inputs": [{"text": "", "aspects": [f"a{n}", f"b{n}"]} for n in range(501)]}, 413, "1,002"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(server, route, body, status, cause):
    reply = server.send("POST", route, json.dumps(body) if isinstance(body, dict) else body)
    assert reply.status == status and cause in reply.body["error"]


def test_a_large_body_is_refused_before_it_is_sent(server):
    assert server.send("POST", "/predict", headers={"Content-Length": "1000001"}).status == 413


def test_a_client_that_leaves_frees_its_place(server):
    with closing(server.connect()) as connection:
        connection.request("POST", "/predict", headers={"Content-Length": "10"})
        server.wait_for_queue(1)
    server.wait_for_queue(0)


def test_the_work_of_clients_that_have_gone_is_dropped(folder, tmp_path):
    with serving(folder, "--threads", 1) as server:
        with held(server, tmp_path / "release") as send:
            connections = [server.connect() for _ in range(10)]
            for connection in connections:
                connection.request("POST", "/predict", json.dumps({"inputs": TEXTS}))
            server.wait_for_queue(11)
            for connection in connections:
                connection.close()
            server.wait_for_queue(1)
            patient = send(["soup", "bread"])
        assert patient.result().status == 200
        assert server.stop() == ("2\n", "")


def test_a_client_that_leaves_midway_costs_only_the_piece_under_way(folder, tmp_path):
    with serving(folder, "--threads", 1) as server:
        with closing(server.connect()) as connection:
            connection.request("POST", "/predict", json.dumps({"inputs": [f"HOLD {tmp_path}/go", *["soup"] * 500]}))
            assert int(server.process.stdout.readline()) <= 64
        server.wait_for_queue(0)
        (tmp_path / "go").touch()
        assert server.post("soup").status == 200
        assert server.stop() == ("1\n", "")


@pytest.mark.parametrize(("file", "media_type"), [("page.js", "text/javascript"), ("page.css", "text/css")])
def test_the_pages_files_have_their_types_whatever_the_system_says(server, file, media_type):
    with closing(server.connect()) as connection:
        connection.request("GET", f"/page/{file}")
        assert connection.getresponse().headers.get_content_type() == media_type


def test_requests_share_a_batch_that_a_bad_one_cannot_fail_and_no_text_is_logged(folder, predictor, tmp_path):
    with serving(folder, "--threads", 1) as server:
        with held(server, tmp_path / "release") as send:
            bad = [send("CRASH secret"), send({"text": "secret", "aspects": ["a " * 50]})]
            good = [send(text) for text in TEXTS[:4]]
        assert [reply.result().status for reply in bad] == [500, 400]
        assert [reply.result().body for reply in good] == approximately(predictor(TEXTS[:4]))
        assert server.send("GET", "/predict?inputs=secret").status == 405
        batches, log = server.stop()
    assert batches.split()[0] == "6"
    assert "KeyError" in log and "secret" not in log


def test_a_small_request_does_not_wait_for_all_of_a_large_one(folder, tmp_path):
    with serving(folder, "--threads", 1) as server:
        with held(server, tmp_path / "release") as send:
            send(["soup"] * 192), send("soup")
        assert server.stop()[0].split() == ["64", "1", "64", "64"]


@pytest.mark.parametrize("limit", [("--max_queue", 4), ("--max_pairs", 3)])
def test_a_full_queue_refuses_at_once_and_recovers(folder, tmp_path, limit):
    with serving(folder, "--threads", 1, *limit) as server:
        with held(server, tmp_path / "release") as send:
            queued = [send("soup") for _ in range(3)]
            refused = server.post("soup")
            assert (refused.status, refused.headers["Retry-After"]) == (503, "1") and "queue" in refused.body["error"]
        assert [reply.result().status for reply in queued] == [200] * 3
        assert server.post("soup").status == 200


def test_sigterm_lets_the_requests_in_flight_finish(folder, predictor, tmp_path):
    with serving(folder, "--threads", 1) as server:
        with held(server, tmp_path / "release") as send:
            queued = send(TEXTS)
            server.process.terminate()
            with pytest.raises(ConnectionError):
                server.wait_for_queue(0)
        assert queued.result().body == approximately(predictor(TEXTS))
        assert server.process.wait(30) == 0


def test_a_token_guards_an_older_model():
    folder = ROOT / "tests/fixtures/format-1-onnx"
    with serving(folder, HEAT_SERVE_TOKEN="sesame") as server:
        for route in ("/predict", "/extract", "/statements"):
            for given in ({}, *({"Authorization": wrong} for wrong in ("Bearer sesam", "Basic sesame", "Bearer é"))):
                reply = server.post(EXAMPLE, route, given)
                assert (reply.status, reply.headers["WWW-Authenticate"]) == (401, "Bearer")
        token = {"Authorization": "Bearer sesame"}
        assert server.post(EXAMPLE, headers=token).body == approximately(Predictor.load(folder)(EXAMPLE))
        assert "cannot extract" in server.post(EXAMPLE, "/extract", token).body["error"]
        refused = server.post(EXAMPLE, "/statements", token)
        assert refused.status == 400 and "cannot read statements" in refused.body["error"]
        assert [server.send("GET", "/health", headers=given).body["aspects"] for given in ({}, token)] == [
            None,
            Predictor.load(folder).settings.aspects,
        ]
        assert "does not know" in server.post(EXAMPLE, headers=token, aspects=["parking"]).body["error"]
        assert server.send("GET", "/health").body["requires_token"]


def test_the_openapi_schema_has_the_results_keys(server, predictor):
    schema = server.send("GET", "/openapi.json").body
    assert list(schema["paths"]) == ["/predict", "/extract", "/statements", "/health"]
    assert list(schema["components"]["schemas"]["Result"]["properties"]) == list(predictor(EXAMPLE, ["food"])[0])
    statement = next(filter(None, predictor.statements(TEXTS)))[0]
    assert list(schema["components"]["schemas"]["Statement"]["properties"]) == list(statement)
    for route in ("/predict", "/extract", "/statements"):
        body = schema["paths"][route]["post"]["requestBody"]["content"]["application/json"]["schema"]
        assert body["properties"]["inputs"]["anyOf"][1]["properties"]["heading"]["maxLength"] == 160


def test_mistakes_at_the_start_are_named(refusal, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --host or --port" in refusal("serve", "--port", taken.getsockname()[1])
    assert "is empty" in refusal("serve", "--token", "")
    monkeypatch.setitem(sys.modules, "fastapi", None)
    monkeypatch.delitem(sys.modules, "modeling_heat.serving.app", raising=False)
    assert "pip install 'heat-absa[serve]'" in refusal("serve")


def test_the_multilingual_model_is_served():
    text = "Das Essen war köstlich, aber die Bedienung war unfreundlich."
    with serving("multilingual") as server:
        results = server.post(text, aspects=["Essen", "service"]).body
    assert [result["label"] for result in results] == ["positive", "negative"]
