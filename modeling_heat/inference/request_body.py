"""The body of a request, in the form usual for Hugging Face models. The server and `handler.py` both read it here."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..errors import HeatError, InputTypeError
from .predictor import OPTIONS

_EXAMPLE = '{"inputs": "Great pasta.", "parameters": {"aspects": ["food"]}}'
_KEYS = ("inputs", "parameters", "options")  # Hub clients send `options` for the Hub's own cache and queue


class RequestBody(NamedTuple):
    inputs: Any  # one input or a list, which the predictor checks
    parameters: dict[str, Any]


def read_body(body: Any) -> RequestBody:
    """From decoded JSON: `{"inputs": ..., "parameters": {...}}`, or a text alone."""
    if isinstance(body, str):
        return RequestBody(body, {})
    if not isinstance(body, Mapping) or "inputs" not in body:
        raise HeatError(f"The body has no 'inputs'. Send an object such as {_EXAMPLE}.")
    if unknown := [key for key in body if key not in _KEYS]:
        raise HeatError(f"The body has the key {unknown[0]!r:.60}. Put options under 'parameters', as in {_EXAMPLE}.")
    parameters = {} if body.get("parameters") is None else body["parameters"]
    if not isinstance(parameters, Mapping):
        raise InputTypeError(f"'parameters' is a {type(parameters).__name__}; expected an object, as in {_EXAMPLE}.")
    if unknown := [name for name in parameters if name not in OPTIONS]:
        raise HeatError(f"Unknown option {unknown[0]!r:.60}. The parameters are {', '.join(OPTIONS)}.")
    return RequestBody(body["inputs"], {name: value for name, value in parameters.items() if value is not None})
