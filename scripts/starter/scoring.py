"""The teacher's reading of unlabelled reviews, written to `scores/`. `README.md` gives the files' layout."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch

from modeling_heat import load
from modeling_heat.inference.backend import Outputs
from modeling_heat.inference.batching import Batch
from modeling_heat.inference.names import Aspect
from modeling_heat.inference.predictor import BasePredictor, Call
from modeling_heat.inference.questions import Asked
from modeling_heat.inference.verdicts import Chunk
from modeling_heat.training.run import has_fast_bf16

from .real_text import text_hash

LEVELS = 50  # probabilities are stored as whole numbers up to this
_LOWEST_MENTION = 0.04  # a lower score is not stored, and counts as 0
_CHUNK = 1000


class _RecordingCall(Call):
    """Reads texts as the predictor does, and keeps every sentence's scores for every name."""

    def answers(self, chunk: Chunk) -> Iterator[tuple[Batch, Outputs, np.ndarray]]:
        sentences, names = chunk.passages.sentences, len(chunk.questions.aspects)
        self.owner, self.bounds = chunk.passages.owner[sentences.passage], sentences.bounds
        self.mentions = np.zeros((len(self.owner), names), np.float32)
        self.verdicts = np.zeros((len(self.owner), names, len(self.settings.labels)), np.float32)
        for batch, outputs, mention in super().answers(chunk):
            self.mentions[batch.sentence, batch.question % names] = mention
            self.verdicts[batch.sentence[outputs.kept], batch.question[outputs.kept] % names] = outputs.probabilities
            yield batch, outputs, mention


def load_teacher(folder: Path) -> BasePredictor:
    """With its encoder's matrices in bf16 where that is fast, so that they are not converted for every batch."""
    teacher = load(folder)
    for module in teacher.model.tokens.encoder.modules():
        if isinstance(module, torch.nn.Linear) and has_fast_bf16():
            module.bfloat16()
    return teacher.predictor


def _rows(teacher: BasePredictor, texts: Sequence[str], names: list[str]) -> Iterator[dict[str, Any]]:
    call = _RecordingCall(teacher, _LOWEST_MENTION, None)
    asked = Asked([Aspect(name) for name in names], {}, only_mentioned=True)
    with torch.autocast("cpu" if teacher.backend.on_cpu else "cuda", torch.bfloat16, enabled=has_fast_bf16()):
        list(call.read([(text, asked) for text in texts]))
    mentions, verdicts, labels = call.mentions, call.verdicts, teacher.settings.labels
    for owner, text in enumerate(texts):
        own = call.owner == owner
        sentence, name = np.nonzero(mentions[own] >= _LOWEST_MENTION)
        yield {
            "text": text_hash(text),
            "sentences": call.bounds[own].tolist(),
            "sentence": sentence.tolist(),
            "name": name.tolist(),
            "mention": _levels(mentions[own][sentence, name]),
            "negative": _levels(verdicts[own][sentence, name, labels.index("negative")]),
            "neutral": _levels(verdicts[own][sentence, name, labels.index("neutral")]),
        }


def _levels(probabilities: np.ndarray) -> list[int]:
    return np.rint(probabilities * LEVELS).astype(int).tolist()


def write_scores(teacher: BasePredictor, texts: Sequence[str], names: list[str], file: Path) -> None:
    rows = [row for start in range(0, len(texts), _CHUNK) for row in _rows(teacher, texts[start:][:_CHUNK], names)]
    table = pa.Table.from_pylist(rows).replace_schema_metadata({"names": json.dumps(names)})
    file.parent.mkdir(exist_ok=True)
    pq.write_table(table, unfinished := file.with_suffix(".part"), compression="zstd", compression_level=12)
    unfinished.replace(file)
