"""Gathering concurrent requests into batches. The model runs in threads, so the event loop is always free to answer.

A lone request starts at once. When a thread finishes a batch, it takes the requests that arrived meanwhile. If that
batch served several clients, it first waits a moment for their next requests, which keeps the batches large.
"""

import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import NamedTuple

from ..inference.predictor import BasePredictor
from .limits import BusyError
from .work import PIECE_SENTENCES, Piece, Query, Workload

_PATIENCE = 0.2  # the longest such wait, as a share of the time that the batch took

Outcome = list[str] | Exception  # for a piece: each input's answer in JSON, or why there is none

_to_json = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode  # in ASCII, which a lone surrogate needs


class _Waiting(NamedTuple):
    query: Query
    piece: Piece
    outcome: asyncio.Future[Outcome]


class Batcher:
    def __init__(self, predictor: BasePredictor, threads: int, max_pairs: int) -> None:
        self._predictor, self._threads, self._max_pairs = predictor, threads, max_pairs
        self._pool = ThreadPoolExecutor(threads, "model")
        self._waiting: list[_Waiting] = []
        self._running = self._pairs = 0
        self._expected = 0  # pieces that a free thread is waiting for
        self._timer: asyncio.TimerHandle | None = None

    async def answer(self, work: Workload) -> str:
        """The response, in JSON. If this is cancelled, the pieces that have not started are never run."""
        if self._pairs + work.pairs > self._max_pairs:
            raise BusyError("The server has all the work that it can queue. Try again shortly.")
        self._pairs += work.pairs
        try:
            answers: list[str] = []
            for start in range(0, len(work.pieces), self._threads):
                futures = [self._submit(work.query, piece) for piece in work.pieces[start : start + self._threads]]
                for outcome in await asyncio.gather(*futures):
                    if isinstance(outcome, Exception):
                        raise outcome
                    answers += outcome
        finally:
            self._pairs -= work.pairs
        return f"[{','.join(answers)}]" if work.is_list else answers[0]

    def _submit(self, query: Query, piece: Piece) -> asyncio.Future[Outcome]:
        loop = asyncio.get_running_loop()
        self._waiting.append(waiting := _Waiting(query, piece, loop.create_future()))
        self._expected = max(0, self._expected - 1)
        if not self._expected:
            loop.call_soon(self._start)  # after the other requests that arrived with this one
        return waiting.outcome

    def _expect(self, pieces: int) -> None:
        self._expected = pieces
        if self._timer:
            self._timer.cancel()

    def _start(self) -> None:
        self._expect(0)
        self._waiting = [waiting for waiting in self._waiting if not waiting.outcome.cancelled()]
        while self._waiting and self._running < self._threads:
            batch = self._next_batch()
            self._running += 1
            pieces = [waiting.piece for waiting in batch]
            running = asyncio.get_running_loop().run_in_executor(self._pool, self._run, batch[0].query, pieces)
            running.add_done_callback(partial(self._finish, batch, time.monotonic()))

    def _waiting_sentences(self) -> int:
        return sum(waiting.piece.sentences for waiting in self._waiting)

    def _next_batch(self) -> list[_Waiting]:
        """The oldest piece and others with the same query, leaving an equal share for each other idle thread."""
        share = self._waiting_sentences() / (self._threads - self._running)
        batch: list[_Waiting] = []
        rest, room = [], min(share, PIECE_SENTENCES)
        for waiting in self._waiting:
            if room > 0 and (not batch or waiting.query == self._waiting[0].query):
                batch.append(waiting)
                room -= waiting.piece.sentences
            else:
                rest.append(waiting)
        self._waiting = rest
        return batch

    def _run(self, query: Query, pieces: list[Piece]) -> list[Outcome]:
        try:
            answers = map(_to_json, query.run(self._predictor, [item for piece in pieces for item in piece.inputs]))
            return [list(islice(answers, len(piece.inputs))) for piece in pieces]
        except Exception as error:
            if len(pieces) == 1:
                return [error]
        return [self._run(query, [piece])[0] for piece in pieces]  # alone, only the piece at fault fails

    def _finish(self, batch: list[_Waiting], started: float, running: asyncio.Future[list[Outcome]]) -> None:
        self._running -= 1
        if len(batch) > 1 and self._waiting_sentences() < PIECE_SENTENCES:
            self._expect(self._expected + len(batch))
            self._timer = asyncio.get_running_loop().call_later(_PATIENCE * (time.monotonic() - started), self._start)
        else:
            self._start()
        for waiting, outcome in zip(batch, running.result(), strict=True):
            if not waiting.outcome.cancelled():
                waiting.outcome.set_result(outcome)
