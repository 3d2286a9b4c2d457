"""Running the app on a port until a signal stops it."""

import ipaddress
import signal
import socket
import sys

import uvicorn
from fastapi import FastAPI

from ..errors import HeatError


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        raise HeatError(f"Cannot listen on {host}, port {port}: {error}. Choose another --host or --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a response's body waits for an ACK of its head
    return listener


def is_local(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def run(app: FastAPI, listener: socket.socket) -> None:
    """Serve until SIGTERM or Ctrl-C, and then until the requests in flight are answered."""
    # An access log would hold any text that a client put in the address.
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, ws="none"))
    # uvicorn raises the signal again once it has stopped. By default that would end the process as a failure.
    signal.signal(signal.SIGTERM, server.handle_exit)
    host, port = listener.getsockname()[:2]
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    print(f"Serving on {address} (the API's docs are at {address}/docs)", file=sys.stderr, flush=True)
    server.run([listener])
