"""How much work the server accepts. Past a limit it refuses at once."""

from typing import NamedTuple

from ..errors import HeatError

BODY_SECONDS = 20  # for a client to send its body
MAX_DISTINCT_ASPECTS = 1000  # in one request, as each has to be encoded
QUEUED_FULL_REQUESTS = 4  # the queue holds the work of this many requests at the limit


class Limits(NamedTuple):
    max_body_bytes: int = 1_000_000
    max_texts: int = 1000
    max_pairs: int = 50_000  # of a sentence and an aspect, in one request
    max_queue: int = 128  # requests that are being read, are waiting or are being answered


class TooLargeError(HeatError):
    """A request that is too large ever to be accepted."""


class BusyError(HeatError):
    """A request that may be accepted later."""
