"""Open the whole job in a browser: add exports, read the report, correct it."""

import os
import socket
import sys
import threading
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import closing

from ..app.folder import WorkFolder
from ..app.runs import Runner
from ..errors import HeatError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=7860, help="0 takes any free one (default: %(default)s)")
    parser.add_argument("--folder", default="heat-absa-work", help="where the work is kept (default: %(default)s)")


def run(args: Namespace) -> None:
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    try:
        import uvicorn

        from ..app.server import create_app
    except ModuleNotFoundError as error:
        raise HeatError(f"The app needs {error.name}. Install it with: pip install 'heat-absa[app]'") from error

    with closing(Runner(WorkFolder.open(args.folder))) as runner, _listen(args.port) as listener:
        server = uvicorn.Server(uvicorn.Config(create_app(runner), log_level="error", ws="none"))
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        print(f"Open {address} in your browser. The work is kept in {runner.folder.path}", file=sys.stderr, flush=True)
        if sys.stderr.isatty():
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        # In the main thread, uvicorn would answer Ctrl-C by waiting for an open page's requests, which never end.
        serving = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        serving.start()
        serving.join()


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise HeatError(f"Cannot listen on port {port}: {error}. Choose another --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a response's body waits for an ACK of its head
    return listener
