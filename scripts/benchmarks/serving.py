"""Time `heat-absa serve` against one batched call, and then overload it: python -m scripts.benchmarks.serving

The clients share the server's cores. Needs Linux and an idle machine.
"""

import argparse
import asyncio
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import cycle
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import psutil
import uvloop

from modeling_heat.data.corpora import load_corpus
from modeling_heat.hub.loading import Predictor

from .results import processor, record

ASPECTS = ["food", "service", "price", "ambience", "drinks"]
CLIENTS, TOO_MANY_CLIENTS = 16, 400
ROUNDS = 3
RETRY_SECONDS = 0.25  # of a refused client: sooner than it is asked to, so that the queue stays full
HEALTH = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"


class Exchange(NamedTuple):
    status: int
    seconds: float


def post(text: str) -> bytes:
    body = json.dumps({"inputs": text, "parameters": {"aspects": ASPECTS}}).encode()
    head = f"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return f"{head}\r\n\r\n".encode() + body


async def client(port: int, requests: Iterator[bytes], seconds: float, pause: float = 0) -> list[Exchange]:
    """One request after another on one connection. An HTTP library would take a good part of the server's cores."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    exchanges, end = [], time.perf_counter() + seconds
    while (start := time.perf_counter()) < end:
        writer.write(next(requests))
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
        exchanges.append(Exchange(int(head.split()[1]), time.perf_counter() - start))
        if wait := RETRY_SECONDS if exchanges[-1].status == 503 else pause:
            await asyncio.sleep(wait)
    writer.close()
    return exchanges


def latencies(exchanges: list[Exchange]) -> dict[str, float]:
    p50, p99 = np.percentile([1000 * exchange.seconds for exchange in exchanges], [50, 99])
    return {"p50_ms": p50, "p99_ms": p99}


async def drive(server: psutil.Process, port: int, texts: list[str], clients: int, seconds: float) -> dict[str, float]:
    requests, start, cpu = cycle(map(post, texts)), time.perf_counter(), sum(server.cpu_times()[:2])
    health, *sent = await asyncio.gather(
        client(port, cycle([HEALTH]), seconds, pause=0.05), *(client(port, requests, seconds) for _ in range(clients))
    )
    elapsed, cpu = time.perf_counter() - start, sum(server.cpu_times()[:2]) - cpu
    exchanges = [exchange for each in sent for exchange in each]
    if unexpected := {exchange.status for exchange in exchanges + health} - {200, 503}:
        sys.exit(f"The server answered {unexpected}")
    answered, refused = ([exchange for exchange in exchanges if exchange.status == status] for status in (200, 503))
    return {
        "rate": len(answered) / elapsed,
        "cpu_ms": 1000 * cpu / len(answered),
        **latencies(answered),
        "refused": len(refused) / len(exchanges),
        "refusal_p99_ms": latencies(refused)["p99_ms"] if refused else 0,
        "health_p99_ms": latencies(health)["p99_ms"],
        "memory_mb": server.memory_info().rss / 1e6,
    }


def batch(predictor: Predictor, texts: list[str]) -> dict[str, float]:
    start, cpu = time.perf_counter(), time.process_time()
    predictor(texts, ASPECTS)
    elapsed, cpu = time.perf_counter() - start, time.process_time() - cpu
    return {"rate": len(texts) / elapsed, "cpu_ms": 1000 * cpu / len(texts)}


def medians(rounds: list[dict[str, float]]) -> dict[str, float]:
    rates = [figures["rate"] for figures in rounds]
    middle = {name: median(figures[name] for figures in rounds) for name in rounds[0]}
    return middle | {"low": min(rates), "high": max(rates)}


def measure(model: str | None, seconds: float) -> dict[str, Any]:
    texts = [example["text"] for example in load_corpus("rest14").test]
    predictor = Predictor.load(model, device="cpu")
    command = [sys.executable, "-m", "modeling_heat", "serve", "--port", "0", "--device", "cpu"]
    with psutil.Popen(command + (["--model", model] if model else []), stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.findall(r"127\.0\.0\.1:(\d+)", server.stderr.readline())[0])

            def served(clients: int) -> dict[str, float]:
                return uvloop.run(drive(server, port, texts, clients, seconds))

            batch(predictor, texts), served(CLIENTS)  # to warm up
            batched, steady = zip(*((batch(predictor, texts), served(CLIENTS)) for _ in range(ROUNDS)), strict=True)
            overloaded = [served(TOO_MANY_CLIENTS) for _ in range(ROUNDS)]
            recovered = served(CLIENTS)
        finally:
            server.terminate()
    return {
        "batch": medians(list(batched)),
        "steady": medians(list(steady)),
        "overloaded": overloaded,
        "recovered": recovered,
        "machine": {"processor": processor(), "cores": len(os.sched_getaffinity(0)), "backend": predictor.backend.name},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="print the figures of this model, and record none (default: the starter)")
    parser.add_argument("--seconds", type=float, default=10, help="of each round")
    args = parser.parse_args()
    for name, figures in measure(args.model, args.seconds).items():
        print(name, json.dumps(figures))
        if args.model is None:
            record("serving", name, figures)


if __name__ == "__main__":
    main()
