"""Real server processes, and a client for them."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import Any, NamedTuple

# The command without torch, on a model that a test can steer. A batch with "HOLD path" in it waits until that file
# exists, and one with "CRASH" fails. Each batch's size goes to standard output. Scripts and styles have the
# wrong media type, as in some Windows registries.
STEERED = """
import mimetypes, os, sys, time
mimetypes.add_type("text/plain", ".js")
mimetypes.add_type("text/plain", ".css")
sys.modules.update(torch=None, transformers=None)
from modeling_heat import cli
from modeling_heat.inference import predictor
read = predictor.Call.read
def steered(self, items):
    print(len(items), flush=True)
    for text, _ in items:
        while text.startswith("HOLD ") and not os.path.exists(text[5:]):
            time.sleep(0.005)
        if text.startswith("CRASH"):
            raise KeyError(text)
    return read(self, items)
predictor.Call.read = steered
sys.exit(cli.main())
"""


class Reply(NamedTuple):
    status: int
    body: Any
    headers: Any


class Server(NamedTuple):
    process: subprocess.Popen
    url: str

    def connect(self):
        return HTTPConnection(self.url.removeprefix("http://"), timeout=60)

    def send(self, method, route, body=None, headers=None):
        with closing(self.connect()) as connection:
            # In one write, since /health counts a request as soon as its headers have come.
            parts = []
            connection.send = parts.append
            connection.request(method, route, body, {"Connection": "close", **(headers or {})})
            del connection.send
            connection.send(b"".join(parts))
            response = connection.getresponse()
            return Reply(response.status, json.load(response), response.headers)

    def post(self, inputs, route="/predict", headers=None, **parameters):
        return self.send("POST", route, json.dumps({"inputs": inputs, "parameters": parameters}), headers)

    def wait_for_queue(self, length):
        deadline = time.monotonic() + 30
        while self.send("GET", "/health").body["queue"] != length:
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def stop(self):
        """Its standard output and its log."""
        self.process.terminate()
        return self.process.communicate(timeout=30)


@contextmanager
def serving(model, *flags, **environment):
    command = [sys.executable, "-c", STEERED, *map(str, ("serve", "--model", model, "--port", 0, *flags))]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env={**os.environ, **environment}, text=True, **pipes) as process:
        try:
            announced = re.match(r"Serving on (http://127\.0\.0\.1:\d+)", line := process.stderr.readline())
            assert announced, line + process.stderr.read()
            yield Server(process, announced[1])
        finally:
            process.kill()
