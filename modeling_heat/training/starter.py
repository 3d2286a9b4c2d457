"""Building the bundled starter: teachers on the union of the corpora, then a small student of them."""

import dataclasses
import json
import shutil
from pathlib import Path
from random import Random

import torch
from safetensors.torch import load_file, save_file

from ..checkpoint import RUN_FILE, replacing_folder
from ..data.corpora import DataDir
from ..data.examples import Example, LabelledData, without_texts
from ..hub.record import read_record
from ..loading import load
from .augmentation import Vocabulary
from .building import build_model
from .distillation import student_texts, taught_texts
from .recipe import load_recipe
from .run import has_fast_bf16, train
from .union import held_out, is_from_mams, load_union

SEED = 0
_SECOND_PASS = {"num_train_epochs": 1, "learning_rate": 0.001}
METHOD = (
    "The training texts were made from {:,} human-labelled sentences by repeating, cutting, joining, negating and "
    "rewording them. Those whose sentiment may have changed are model-labelled, by a RoBERTa-base teacher, as are "
    "the categories that a sentence's own corpus does not label."
)


def train_teachers(union: LabelledData, work_dir: Path) -> None:
    """One that learns from the whole union, and a copy of it that ends on SemEval alone."""
    first, second = work_dir / "teacher", work_dir / "semeval-teacher"
    if not (first / RUN_FILE).is_file():
        train(union, load_recipe("starter-teacher"), first)
    if not (second / RUN_FILE).is_file():
        texts, validation = ([e for e in split if not is_from_mams(e)] for split in (union.train, union.validation))
        semeval = dataclasses.replace(union, train=texts, validation=validation)
        recipe = load_recipe("starter-teacher").updated(encoder_learning_rate=3e-5, training=_SECOND_PASS)
        train(semeval, recipe, second, base_model=str(first))


def _taught(union: LabelledData, vocabulary: Vocabulary, work_dir: Path) -> list[list[Example]]:
    cache = work_dir / "taught.json"
    if not cache.is_file():
        teacher, mams_teacher = load(work_dir / "semeval-teacher"), load(work_dir / "teacher")
        with torch.autocast(teacher.device.type, torch.bfloat16, enabled=has_fast_bf16()):
            taught = taught_texts(teacher, mams_teacher, union.train, vocabulary, Random(SEED))
        with replacing_folder(work_dir) as folder:
            (folder / cache.name).write_text(json.dumps(taught), encoding="utf-8")
    return json.loads(cache.read_bytes())


def build_starter(work_dir: Path, destination: Path, data_dir: DataDir = None) -> None:
    """Each stage is kept in `work_dir`, so that the same call goes on after an interruption."""
    union, recipe, student = load_union(data_dir), load_recipe("starter-student"), work_dir / "student"
    train_teachers(union, work_dir)
    if not (student / RUN_FILE).is_file():
        model, tokenizer = build_model(recipe, union)
        vocabulary = Vocabulary(tokenizer, model.tokens.table.weight)
        originals, variants = _taught(union, vocabulary, work_dir)
        # A clause or a rewording can happen to spell a held-out sentence.
        texts = without_texts(student_texts(originals, variants, vocabulary, Random(SEED)), held_out(data_dir))
        train(dataclasses.replace(union, train=texts), recipe, student)
    store_compactly(student, destination)
    record = read_record(destination) | {"method": METHOD.format(len(union.train))}
    (destination / RUN_FILE).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")


def store_compactly(source: Path, destination: Path) -> None:
    """Copy a model without its code, and with fp16 weights. Its config still says to run in fp32."""
    with replacing_folder(destination) as folder:
        for file in source.glob("*.json"):
            shutil.copyfile(file, folder / file.name)
        weights = {name: value.half() for name, value in load_file(source / "model.safetensors").items()}
        save_file(weights, folder / "model.safetensors", metadata={"format": "pt"})
