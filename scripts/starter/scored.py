"""Lessons from the teacher's scores in `scores/`."""

import json
from collections.abc import Mapping
from pathlib import Path
from random import Random
from typing import Any

import pyarrow.parquet as pq

from modeling_heat.data.marked import MarkedText
from modeling_heat.inference.names import Aspect
from modeling_heat.training.lessons import Lesson, Question, Score

from .drawing import GROUP_CHARACTERS
from .real_text import text_hash
from .scoring import LEVELS

FOLDER = Path(__file__).with_name("scores")
_LIKELY_NAMES, _DOUBTFUL_NAMES, _RANDOM_NAMES = 2, 2, 6  # the first two for each text, and the last for a group
_TEACHES_VERDICT = 0.5  # the mention score from which the verdict is taught too


class Scored:
    """Draws lessons from one file of scores. Each text of a group is asked all of the group's names."""

    source = "scored"

    def __init__(self, file: Path, texts: list[str]) -> None:
        table = pq.read_table(file)
        self.names, self.rows = json.loads(table.schema.metadata[b"names"]), table.to_pylist()
        self.texts, self.size = {text_hash(text): text for text in texts}, len(self.rows)

    def lessons(self, random: Random) -> list[Lesson]:
        rows: list[dict[str, Any]] = []
        names = set(random.sample(range(len(self.names)), min(_RANDOM_NAMES, len(self.names))))
        while sum(len(self.texts[row["text"]]) + 15 for row in rows) < GROUP_CHARACTERS:
            rows.append(row := random.choice(self.rows))
            if row["name"]:
                names.update(random.choices(row["name"], [level**2 for level in row["mention"]], k=_LIKELY_NAMES))
                names.update(random.choices(row["name"], k=_DOUBTFUL_NAMES))
        return [self._lesson(row, sorted(names)) for row in rows]

    def _lesson(self, row: dict[str, Any], names: list[int]) -> Lesson:
        scores: dict[int, list[Score]] = {name: [] for name in names}
        columns = (row[column] for column in ("sentence", "name", "mention", "negative", "neutral"))
        for sentence, name, *levels in zip(*columns, strict=True):
            if name in scores:
                mention, negative, neutral = (level / LEVELS for level in levels)
                verdict = (
                    [negative, neutral, max(0, 1 - negative - neutral)] if mention >= _TEACHES_VERDICT else [0] * 3
                )
                scores[name].append(Score(row["sentences"][sentence], mention, verdict))
        text = self.texts[row["text"]]
        questions = [Question(Aspect(self.names[name]), scores=own) for name, own in scores.items()]
        return Lesson(MarkedText(text, unmarked=((0, len(text)),)), questions)


def read_scores(pools: Mapping[str, list[str]], folder: Path = FOLDER) -> list[Scored]:
    return [Scored(file, pools[file.stem]) for file in sorted(folder.glob("*.parquet"))]
