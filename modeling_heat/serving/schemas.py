"""The routes' bodies, for the OpenAPI docs alone. The predictor does the checking."""

import operator
from functools import cache, reduce
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints, is_typeddict

from pydantic import BaseModel, create_model

from ..inference.questions import MAX_ASPECTS, MAX_CHARACTERS, MAX_HEADING_CHARACTERS
from ..inference.results import Opinion, Result, Statement

_EXAMPLE = "The battery lasts all week, but the strap broke."
_REFUSALS = {
    400: "A mistake in the request, or something that this model cannot do",
    401: "The server requires a token, and this is not it",
    408: "The body took too long to arrive",
    413: "Past a limit on one request. /health lists the limits",
    503: "The queue is full. Retry-After says when to try again",
}


class Refusal(BaseModel):
    error: str


@cache
def _model(hint: Any) -> Any:
    """The type with a pydantic model for each TypedDict in it, as pydantic takes those only from Python 3.12."""
    if is_typeddict(hint):
        fields: dict[str, Any] = {name: (_model(part), ...) for name, part in get_type_hints(hint).items()}
        return create_model(hint.__name__, __doc__=hint.__doc__, **fields)
    origin, parts = get_origin(hint), tuple(map(_model, get_args(hint)))
    if origin in (Union, UnionType):
        return reduce(operator.or_, parts)
    return origin[parts] if origin else hint


def _object(*required: str, **properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required}


def _list(*kinds: Any) -> dict[str, Any]:
    return {"type": "array", "items": {"anyOf": kinds}}


def _route(answer: Any, body: dict[str, Any], example: dict[str, Any]) -> dict[str, Any]:
    answers = {"model": _model(list[answer] | list[list[answer]]), "description": "For many inputs, a list for each"}
    refusals = {status: {"model": Refusal, "description": cause} for status, cause in _REFUSALS.items()}
    content = {"application/json": {"schema": body, "example": example}}
    return {
        "responses": {200: answers, **refusals},
        "openapi_extra": {"requestBody": {"required": True, "content": content}},
    }


_TEXT, _POSITION = {"type": "string"}, {"type": "integer", "minimum": 0}
_ASPECTS = _list(
    _TEXT, _object("name", name=_TEXT, hints=_list(_TEXT)), _object("start", "end", start=_POSITION, end=_POSITION)
)
_ASPECTS["maxItems"] = MAX_ASPECTS
_REVIEW = {"type": "string", "maxLength": MAX_CHARACTERS}
_HEADING = {
    "type": "string",
    "maxLength": MAX_HEADING_CHARACTERS,
    "description": "The question that the text answers, such as 'What could we improve?'",
}
_PARAMETERS = _object(aspects=_ASPECTS, mention_threshold={"type": "number", "minimum": 0, "maximum": 1})


def _inputs(**other_keys: Any) -> dict[str, Any]:
    one = (_REVIEW, _object("text", text=_REVIEW, heading=_HEADING, **other_keys))
    return {"anyOf": [*one, _list(*one)]}


PREDICT = _route(
    Result,
    _object("inputs", inputs=_inputs(aspects=_ASPECTS), parameters=_PARAMETERS),
    {"inputs": _EXAMPLE, "parameters": {"aspects": ["battery", "durability"]}},
)
EXTRACT = _route(Opinion, _object("inputs", inputs=_inputs()), {"inputs": _EXAMPLE})
STATEMENTS = _route(Statement, _object("inputs", inputs=_inputs()), {"inputs": _EXAMPLE})
