"""Concurrent requests to batches. The model runs in threads, so that the event loop is always free to answer.

Nothing waits for a batch to fill: a thread that comes free takes what has gathered in the meantime.
"""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import NamedTuple

from ..predictor import BasePredictor
from .limits import BusyError
from .work import PIECE_SENTENCES, Call, Piece, Work

Outcome = list[str] | Exception  # for a piece: each input's answer in JSON, or why there is none

_to_json = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode  # in ASCII, which a lone surrogate needs


class _Waiting(NamedTuple):
    call: Call
    piece: Piece
    outcome: asyncio.Future[Outcome]


class Batcher:
    def __init__(self, predictor: BasePredictor, threads: int, max_pairs: int) -> None:
        self._predictor, self._threads, self._max_pairs = predictor, threads, max_pairs
        self._pool = ThreadPoolExecutor(threads, "model")
        self._waiting: list[_Waiting] = []
        self._running = self._pairs = 0

    async def answer(self, work: Work) -> str:
        """The response, in JSON."""
        if self._pairs + work.pairs > self._max_pairs:
            raise BusyError("The server has all the work that it can queue. Try again shortly.")
        self._pairs += work.pairs
        try:
            answers: list[str] = []
            for start in range(0, len(work.pieces), self._threads):
                futures = [self._submit(work.call, piece) for piece in work.pieces[start : start + self._threads]]
                for outcome in [await future for future in futures]:
                    if isinstance(outcome, Exception):
                        raise outcome
                    answers += outcome
        finally:
            self._pairs -= work.pairs
        return f"[{','.join(answers)}]" if work.is_list else answers[0]

    def _submit(self, call: Call, piece: Piece) -> asyncio.Future[Outcome]:
        loop = asyncio.get_running_loop()
        self._waiting.append(waiting := _Waiting(call, piece, loop.create_future()))
        loop.call_soon(self._start)  # after the other requests that arrived with this one
        return waiting.outcome

    def _start(self) -> None:
        while self._waiting and self._running < self._threads:
            batch = self._next_batch()
            self._running += 1
            pieces = [waiting.piece for waiting in batch]
            running = asyncio.get_running_loop().run_in_executor(self._pool, self._run, batch[0].call, pieces)
            running.add_done_callback(partial(self._finish, batch))

    def _next_batch(self) -> list[_Waiting]:
        """The oldest piece, with others that ask the same. Each idle thread is left its share."""
        share = sum(waiting.piece.sentences for waiting in self._waiting) / (self._threads - self._running)
        batch, rest, room = [], [], min(share, PIECE_SENTENCES)
        for waiting in self._waiting:
            if room > 0 and (not batch or waiting.call == self._waiting[0].call):
                batch.append(waiting)
                room -= waiting.piece.sentences
            else:
                rest.append(waiting)
        self._waiting = rest
        return batch

    def _run(self, call: Call, pieces: list[Piece]) -> list[Outcome]:
        try:
            answers = map(_to_json, call.run(self._predictor, [item for piece in pieces for item in piece.inputs]))
            return [list(islice(answers, len(piece.inputs))) for piece in pieces]
        except Exception as error:
            if len(pieces) == 1:
                return [error]
        return [self._run(call, [piece])[0] for piece in pieces]  # alone, only the piece at fault fails

    def _finish(self, batch: list[_Waiting], running: asyncio.Future[list[Outcome]]) -> None:
        self._running -= 1
        self._start()
        for waiting, outcome in zip(batch, running.result(), strict=True):
            if not waiting.outcome.cancelled():
                waiting.outcome.set_result(outcome)
