"""Where the time goes, on one core with five aspects: python -m scripts.benchmarks.breakdown [NAME ...]"""

import json
import os
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any
from unittest.mock import patch

from modeling_heat import Predictor
from modeling_heat.data.corpora import load_corpus
from modeling_heat.inference import onnx_backend
from modeling_heat.inference import predictor as stages

from .results import WORK, record
from .speed import FIVE, folder_of


def by_stage(predictor: Predictor, texts: list[str]) -> dict[str, float]:
    """Shares of a call's time. Batching and building the results are what is left."""
    seconds: Counter[str] = Counter()

    def timed(name: str, work: Any) -> Any:
        def run(*arguments: Any) -> Any:
            start = time.perf_counter()
            result = work(*arguments)
            seconds[name] += time.perf_counter() - start  # type: ignore[assignment]
            return result

        return run

    with (
        patch.object(stages, "encode_passages", timed("tokenising", stages.encode_passages)),
        patch.object(predictor.backend, "answer", timed("network", predictor.backend.answer)),
    ):
        timed("all", predictor)(texts, FIVE)
    whole = seconds.pop("all")
    return {name: part / whole for name, part in seconds.items()} | {"results": 1 - seconds.total() / whole}


def by_operator(model: Path | None, texts: list[str]) -> dict[str, float]:
    """Shares of the network's time, from ONNX Runtime's profiler."""
    options = onnx_backend.onnxruntime.SessionOptions()
    options.enable_profiling, options.profile_file_prefix = True, str(WORK / "profile")
    with patch.object(onnx_backend.onnxruntime, "SessionOptions", lambda: options):
        predictor: Any = Predictor.load(model)
    predictor(texts, FIVE)
    file, durations = Path(predictor.backend.session.end_profiling()), Counter[str]()
    for event in json.loads(file.read_bytes()):
        if event.get("cat") == "Node":
            durations[event["args"]["op_name"]] += event["dur"]
    file.unlink()
    return {operator: duration / durations.total() for operator, duration in durations.most_common(4)}


def main() -> None:
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    texts = [example["text"] for example in load_corpus("rest14").test]
    for name in sys.argv[1:] or ("starter/int8", "fast/onnx"):
        predictor = Predictor.load(model := folder_of(name))
        predictor(texts, FIVE)
        record("breakdown", name, {"stages": by_stage(predictor, texts), "operators": by_operator(model, texts)})


if __name__ == "__main__":
    main()
