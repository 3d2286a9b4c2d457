"""Checking a request's body and splitting it into pieces of work, before it joins the queue."""

import json
from typing import Any, NamedTuple

from ..errors import HeatError
from ..inference.names import Aspect
from ..inference.predictor import BasePredictor
from ..inference.questions import MAX_CHARACTERS, Asked, read_aspects, read_item
from ..inference.request_body import read_body
from ..language.sentences import sentence_ends
from .limits import MAX_DISTINCT_ASPECTS, Limits, TooLargeError

PIECE_SENTENCES = 64  # a large request goes to the model in pieces, between which others get their turn
_SENTENCE_CHARACTERS = 200  # a text without sentence ends costs as much as any other of its length


class Query(NamedTuple):
    """What is asked of the predictor. Only pieces with equal queries share a batch."""

    route: str  # predict, extract or statements
    parameters: dict[str, Any]

    def run(self, predictor: BasePredictor, inputs: list[Any]) -> list[Any]:
        methods: dict[str, Any] = {
            "predict": predictor,
            "extract": predictor.extract,
            "statements": predictor.statements,
        }
        return methods[self.route](inputs, **self.parameters)


class Piece(NamedTuple):
    inputs: list[Any]
    sentences: int


class Workload(NamedTuple):
    query: Query
    pieces: list[Piece]
    pairs: int
    is_list: bool


def read_work(content: bytes, route: str, predictor: BasePredictor, limits: Limits) -> Workload:
    try:
        decoded = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise HeatError(f'The body is not JSON in UTF-8 ({error}). Send {{"inputs": "Great pasta."}}.') from error
    body = read_body(decoded)
    query, is_list = Query(route, body.parameters), isinstance(body.inputs, list)
    inputs = body.inputs if is_list else [body.inputs]
    if len(inputs) > limits.max_texts:
        raise TooLargeError(f"The request has {len(inputs):,} texts; the limit is {limits.max_texts:,}. Split it.")
    default = _default_aspects(query, predictor)

    sizes, pairs, distinct = [], 0, set()
    for position, item in enumerate(inputs):
        text, asked = _read_input(item, position, default)
        if route != "predict" and asked.aspects:
            raise HeatError(f"Input {position} has aspects, and /{route} takes none. Use /predict.")
        sizes.append(1 + max(len(sentence_ends(text)), (len(text) + len(asked.heading)) // _SENTENCE_CHARACTERS))
        pairs += sizes[-1] * max(1, len(asked.aspects))
        distinct.update(asked.aspects)
    if pairs > limits.max_pairs:
        raise TooLargeError(
            f"The request's sentences times their aspects come to {pairs:,}; the limit is {limits.max_pairs:,}. "
            "Send fewer texts, or ask fewer aspects."
        )
    if len(distinct) > MAX_DISTINCT_ASPECTS:
        raise TooLargeError(
            f"The request has {len(distinct):,} different aspects; the limit is {MAX_DISTINCT_ASPECTS:,}. Split it."
        )
    return Workload(query, _pieces(inputs, sizes), pairs, is_list)


def _default_aspects(query: Query, predictor: BasePredictor) -> Asked:
    """What the query asks of a text that has no aspects of its own, once its parameters are checked."""
    query.run(predictor, [])  # with no inputs, it only checks them
    if query.route != "predict":
        return Asked([], {})
    if "aspects" in query.parameters:
        return read_aspects(query.parameters["aspects"])
    return Asked([Aspect(name) for name in predictor.settings.aspects], {}, only_mentioned=True)


def _read_input(item: Any, position: int, default: Asked) -> tuple[str, Asked]:
    try:
        return read_item(item, position, default)
    except HeatError as error:
        text = item.get("text") if isinstance(item, dict) else item
        if isinstance(text, str) and len(text) > MAX_CHARACTERS:
            raise TooLargeError(*error.args) from error
        raise


def _pieces(inputs: list[Any], sizes: list[int]) -> list[Piece]:
    pieces, start, sentences = [], 0, 0
    for end, size in enumerate(sizes, 1):
        sentences += size
        if sentences >= PIECE_SENTENCES or end == len(inputs):
            pieces.append(Piece(inputs[start:end], sentences))
            start, sentences = end, 0
    return pieces
