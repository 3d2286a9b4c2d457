"""Building the bundled starter: a teacher on the union of the corpora, then a small student of it."""

import dataclasses
import json
import shutil
from pathlib import Path
from random import Random
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from ..checkpoint import RUN_FILE, replacing_folder
from ..data.corpora import DataDir
from ..data.examples import Example, LabelledData, without_texts
from ..evaluation.scoring import ask, score
from ..hub.record import read_record
from ..loading import load
from .augmentation import Vocabulary
from .building import build_model
from .calibration import calibrate
from .distillation import finishing_texts, student_texts, taught_texts
from .recipe import load_recipe
from .run import has_fast_bf16, train
from .union import held_out, load_union

SEED = 0
FIRST_PASS_SHARE = 0.3
METHOD = (
    "That was the second of two passes, whose weights were averaged. Their texts were made from {:,} "
    "human-labelled sentences by repeating, cutting, joining, negating and rewording them. "
    "Those whose sentiment may have changed are model-labelled, by a RoBERTa-base teacher."
)


def _taught(union: LabelledData, vocabulary: Vocabulary, work_dir: Path) -> list[list[Example]]:
    cache = work_dir / "taught.json"
    if not cache.is_file():
        teacher = load(work_dir / "teacher")
        with torch.autocast(teacher.device.type, torch.bfloat16, enabled=has_fast_bf16()):
            taught = taught_texts(teacher, union.train, vocabulary, Random(SEED))
        with replacing_folder(work_dir) as folder:
            (folder / cache.name).write_text(json.dumps(taught), encoding="utf-8")
    return json.loads(cache.read_bytes())


def build_starter(work_dir: Path, destination: Path, data_dir: DataDir = None) -> None:
    """Each stage is kept in `work_dir`, so that the same call goes on after an interruption."""
    union = load_union(data_dir)
    if not (work_dir / "teacher" / RUN_FILE).is_file():
        train(union, load_recipe("starter-teacher"), work_dir / "teacher")
    model, tokenizer = build_model(load_recipe("starter-student"), union)
    vocabulary = Vocabulary(tokenizer, model.tokens.table.weight)
    originals, variants = _taught(union, vocabulary, work_dir)
    base = None
    for stage, make_texts in (("student", student_texts), ("finish", finishing_texts)):
        if not (work_dir / stage / RUN_FILE).is_file():
            # A clause or a rewording can happen to spell a held-out sentence.
            texts = without_texts(make_texts(originals, variants, vocabulary, Random(SEED)), held_out(data_dir))
            data = dataclasses.replace(union, train=texts)
            train(data, load_recipe(f"starter-{stage}"), work_dir / stage, base_model=base)
        base = str(work_dir / stage)
    scores = _blend(work_dir, union.validation)
    store_compactly(work_dir / "blend", destination)
    record = read_record(destination) | {"adapted_from": None, "method": METHOD.format(len(union.train))}
    (destination / RUN_FILE).write_text(json.dumps(record | {"scores": scores}, indent=2) + "\n", encoding="utf-8")


@torch.no_grad()
def _blend(work_dir: Path, validation: list[Example]) -> dict[str, Any]:
    """Average the weights of the two passes, which keeps some of what the second forgot, and calibrate again."""
    absa, first = load(work_dir / "finish"), load(work_dir / "student").model.state_dict()
    for name, value in absa.model.state_dict().items():
        value.lerp_(first[name], FIRST_PASS_SHARE)
    calibrate(absa.model, ask(absa, validation))
    absa.save_pretrained(work_dir / "blend")
    return {"validation": score(absa, validation)}


def store_compactly(source: Path, destination: Path) -> None:
    """Copy a model without its code, and with fp16 weights. Its config still says to run in fp32."""
    with replacing_folder(destination) as folder:
        for file in source.glob("*.json"):
            shutil.copyfile(file, folder / file.name)
        weights = {name: value.half() for name, value in load_file(source / "model.safetensors").items()}
        save_file(weights, folder / "model.safetensors", metadata={"format": "pt"})
