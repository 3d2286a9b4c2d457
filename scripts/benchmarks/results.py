"""The small JSON files in which benchmarks keep their figures."""

import json
import platform
import re
from pathlib import Path
from typing import Any

from filelock import FileLock

ROOT = Path(__file__).resolve().parents[2]
RESULTS = ROOT / "docs" / "results"
WORK = ROOT / "runs" / "benchmark"


def read(name: str) -> dict[str, Any]:
    path = RESULTS / f"{name}.json"
    return json.loads(path.read_bytes()) if path.is_file() else {}


def record(name: str, key: str, value: Any) -> None:
    """Add or replace one entry, a line each. Several processes may do so at once."""
    WORK.mkdir(parents=True, exist_ok=True)
    rounded = json.loads(json.dumps(value), parse_float=lambda number: round(float(number), 4))
    with FileLock(WORK / f"{name}.lock"):
        lines = [f" {json.dumps(k)}: {json.dumps(v)}" for k, v in sorted({**read(name), key: rounded}.items())]
        partial = WORK / f"{name}.json"
        partial.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
        partial.replace(RESULTS / partial.name)


def processor() -> str:
    info = Path("/proc/cpuinfo")
    match = re.search(r"model name\s*: (.*)", info.read_text()) if info.is_file() else None
    return match[1] if match else platform.processor()
