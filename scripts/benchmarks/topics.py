"""BERTopic beside `find_themes`, for pair F1, time and memory: python -m scripts.benchmarks.topics BERTOPIC_PYTHON

BERTopic is no dependency of heat-absa. Install it in an environment of its own, and name that environment's Python.
"""

import argparse
import json
import os
import subprocess
import sys
from random import Random
from typing import Any

from scripts.starter.real_text import pools

from .results import WORK, record
from .themes import grouped_files, pair_f1

LARGE_FILE = 2000  # app reviews
# Each program reads lists of reviews, and prints each list's groups.
_BERTOPIC = """
import json, sys
from bertopic import BERTopic
from umap import UMAP
found = []
for texts in json.load(sys.stdin):
    seeded = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0)  # its defaults
    topics, _ = BERTopic(umap_model=seeded, min_topic_size={least}).fit_transform(texts)
    found.append([[row for row, own in enumerate(topics) if own == topic] for topic in set(topics) - {{-1}}])
print(json.dumps(found))
"""
_OURS = """
import json, sys
from modeling_heat import find_themes
found = [find_themes(texts, min_reviews=2) for texts in json.load(sys.stdin)]
print(json.dumps([[theme["reviews"] for theme in themes if theme["kind"] != "praise"] for themes in found]))
"""


def run(python: str, program: str, files: list[list[str]]) -> tuple[Any, dict[str, float]]:
    """The groups, and the processor time and memory from launch to exit."""
    (given := WORK / "topics-in.json").write_text(json.dumps(files), encoding="utf-8")
    with (
        given.open() as source,
        subprocess.Popen([python, "-c", program], stdin=source, stdout=subprocess.PIPE) as child,
    ):
        groups = json.loads(child.stdout.read() if child.stdout else "")
        usage = os.wait4(child.pid, 0)[2]
    return groups, {"seconds": usage.ru_utime + usage.ru_stime, "megabytes": usage.ru_maxrss / 1024}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="of the environment that has BERTopic")
    python = parser.parse_args().python
    WORK.mkdir(parents=True, exist_ok=True)
    files, large = grouped_files(["dev", "test"]), Random(0).sample(pools()["apps"], LARGE_FILE)
    systems = {
        "bertopic": (python, _BERTOPIC.format(least=10)),
        "bertopic-3": (python, _BERTOPIC.format(least=3)),
        "find_themes": (sys.executable, _OURS),
    }
    for name, system in systems.items():
        groups, _ = run(*system, [texts for texts, _ in files.values()])
        scores = {file: pair_f1(own, gold) for own, (file, (_, gold)) in zip(groups, files.items(), strict=True)}
        cost = {} if name == "bertopic-3" else run(*system, [large])[1]
        record("topics", name, {"pair_f1": scores, **cost})


if __name__ == "__main__":
    main()
