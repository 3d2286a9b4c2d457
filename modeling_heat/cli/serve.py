"""Answer over HTTP, with a page on which to try a review."""

import os
import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from ..errors import HeatError
from ..serving.limits import Limits
from . import options

_TOKEN_VARIABLE = "HEAT_SERVE_TOKEN"
_LIMITS = {
    "max_body_bytes": "413 for a larger body",
    "max_texts": "413 for a request with more texts",
    "max_pairs": "413 for a request whose sentences times their aspects come to more",
    "max_queue": "503 while this many requests are in flight",
}


def _count(value: str) -> int:
    if not value.isdecimal() or int(value) < 1:
        raise ArgumentTypeError(f"expected a whole number, 1 or more, and found {value!r}")
    return int(value)


def add_arguments(parser: ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 admits other machines (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8000, help="0 takes any free one (default: %(default)s)")
    parser.add_argument("--token", help=f"require it as a bearer token (default: ${_TOKEN_VARIABLE}, else none)")
    parser.add_argument("--threads", type=_count, help="batches that run at once (default: one for each core)")
    for name, default in Limits()._asdict().items():
        parser.add_argument(f"--{name}", type=_count, default=default, help=f"{_LIMITS[name]} (default: {default:,})")


def run(args: Namespace) -> None:
    token = os.environ.get(_TOKEN_VARIABLE) if args.token is None else args.token
    if token is not None and not re.fullmatch("[!-~]+", token):
        raise HeatError(f"The token (--token or ${_TOKEN_VARIABLE}) is empty, or has a blank or a non-ASCII character.")
    try:
        from ..inference.onnx_backend import usable_cores
        from ..serving import server
        from ..serving.app import create_app
    except ModuleNotFoundError as error:
        raise HeatError(f"Serving needs {error.name}. Install it with: pip install 'heat-absa[serve]'") from error

    with server.listen(args.host, args.port) as listener:
        cores = usable_cores()
        # A small batch gains little from several threads, so each core runs its own batch on one thread.
        os.environ.update(OMP_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
        predictor = options.predictor(args)
        gains_from_cores = predictor.backend.on_cpu and predictor.settings.has_encoder
        limits = Limits(*(getattr(args, name) for name in Limits._fields))
        if token is None and not server.is_local(listener):
            print("Anyone who can reach this machine can use the model. To limit that, set --token.", file=sys.stderr)
        server.run(create_app(predictor, limits, token, args.threads or (cores if gains_from_cores else 1)), listener)
