"""The stages that build the bundled models: what each starts from, what it learns from, and its settings."""

import csv
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from modeling_heat.training.recipe import Recipe

_SHARES = Path(__file__).with_name("shares.csv")  # for each stage, each source's share of the groups that are drawn
_HEAD = {
    "hidden_size": 32,
    "aspect_attention": "matched",
    "location_mask": "sharp",
    "detects_mentions": True,
    "tags_terms": True,
    "extracts_opinions": True,
    "reads_context": True,
    "statement_size": 192,
    "max_passage_tokens": 128,
    "initializer_range": None,
}
_OBJECTIVE = {"aspect_loss_weight": 0.2, "l2_weight": 0.0, "sentiment_loss": "cross_entropy"}
_TRAINING = {
    "per_device_train_batch_size": 4,  # groups of texts, each from one domain
    "learning_rate": 1e-3,
    "adam_beta2": 0.98,
    "weight_decay": 0.01,
    "warmup_steps": 0.05,
    "bf16": "auto",
    "seed": 0,
    "train_sampling_strategy": "sequential",  # the groups are drawn at random already
    "eval_strategy": "no",
    "save_strategy": "steps",
    "save_steps": 250,
    "logging_strategy": "steps",
    "logging_steps": 50,
    "disable_tqdm": True,
}
TEACHER = Recipe(
    "teacher",
    encoder="sentence-transformers/all-mpnet-base-v2",
    encoder_learning_rate=8e-5,
    frozen_layers=6,
    model=_HEAD,
    objective=_OBJECTIVE,
    training=_TRAINING | {"per_device_train_batch_size": 2},
)
STUDENT = TEACHER.updated(
    name="starter",
    encoder="sentence-transformers/all-MiniLM-L6-v2",
    encoder_learning_rate=1.2e-4,
    frozen_layers=0,
    training=_TRAINING,
)
MULTILINGUAL = STUDENT.updated(
    name="multilingual",
    encoder="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    encoder_learning_rate=1e-4,
    frozen_layers=4,  # they keep the languages aligned, also those that it is not trained on
)


class Stage(NamedTuple):
    name: str
    start: str | None  # the stage whose model it goes on from
    recipe: Recipe
    shares: Mapping[str, float]

    @property
    def learns_vectors(self) -> bool:
        return self.recipe.name != TEACHER.name


def _stage(name: str, start: str | None, recipe: Recipe, **training: Any) -> Stage:
    with _SHARES.open(encoding="utf-8", newline="") as lines:
        row = next(row for row in csv.DictReader(lines) if row["stage"] == name)
    shares = {source: float(share) for source, share in row.items() if share and source != "stage"}
    return Stage(name, start, recipe.updated(training=training), shares)


_STEADY = {"lr_scheduler_type": "constant_with_warmup"}
_MORE_ON_VERDICTS = _OBJECTIVE | {"aspect_loss_weight": 0.15}

_TEACHER_LATER = TEACHER.updated(encoder_learning_rate=7e-5, objective=_OBJECTIVE | {"aspect_loss_weight": 0.3})
TEACHER_STAGES = (
    _stage("teacher-1", None, TEACHER, max_steps=1100),
    _stage("teacher-2", "teacher-1", _TEACHER_LATER, max_steps=1500, warmup_steps=30, learning_rate=7e-4),
)

_STUDENT_LATER = STUDENT.updated(objective=_MORE_ON_VERDICTS)
_WITH_COMPLAINTS = STUDENT.updated(frozen_layers=1, objective=_OBJECTIVE | {"vector_loss_weight": 16.0})
_MORE_ON_VECTORS = _WITH_COMPLAINTS.updated(objective=_OBJECTIVE | {"vector_loss_weight": 40.0})
_STUDENT_LAST = _WITH_COMPLAINTS.updated(objective=_OBJECTIVE | {"vector_loss_weight": 22.0})
STUDENT_STAGES = (
    _stage("student-1", None, STUDENT, max_steps=750, warmup_steps=50, **_STEADY),
    _stage("student-2", "student-1", STUDENT, max_steps=1300),
    _stage("student-3", "student-2", _STUDENT_LATER, max_steps=2500),
    _stage("student-4", "student-3", _STUDENT_LATER, max_steps=1250, warmup_steps=50, **_STEADY),
    _stage("student-5", "student-4", _STUDENT_LATER, max_steps=3700, warmup_steps=30),
    _stage("student-6", "student-5", _WITH_COMPLAINTS, max_steps=1200, warmup_steps=30, **_STEADY),
    _stage("student-7", "student-6", _MORE_ON_VECTORS, max_steps=1650, warmup_steps=30, **_STEADY),
    _stage("student-8a", "student-7", _STUDENT_LAST, max_steps=2450, warmup_steps=20),
    _stage("student-8b", "student-7", _STUDENT_LAST, max_steps=2450, warmup_steps=20),
)

_MULTILINGUAL_LATER = MULTILINGUAL.updated(objective=_MORE_ON_VERDICTS)
_MULTILINGUAL_LAST = MULTILINGUAL.updated(
    encoder_learning_rate=6e-5, objective=_MORE_ON_VERDICTS | {"vector_loss_weight": 70.0}
)
MULTILINGUAL_STAGES = (
    _stage("multilingual-1", None, MULTILINGUAL, max_steps=750, warmup_steps=50, **_STEADY),
    _stage("multilingual-2", "multilingual-1", _MULTILINGUAL_LATER, max_steps=1900, warmup_steps=20),
    _stage("multilingual-3", "multilingual-2", _MULTILINGUAL_LAST, max_steps=480, learning_rate=6e-4),
)


class Bundle(NamedTuple):
    """One of the package's models."""

    stages: tuple[Stage, ...]
    mention_threshold: float  # on validation data, a higher one gives fewer false verdicts but misses plain mentions
    in_8_bits: bool = False
    whitening: float = 0.0  # of its statements' vectors, from 0 for none to 0.5 for all the way
    neutral_shift: float = 0.0  # of its logit: written sentences are lukewarm more often than real ones
    request_shift: float = 0.0  # of its logit: people count more complaints as requests than our labels do

    @property
    def last_stages(self) -> list[Stage]:
        """The model is the mean of their weights. They share a start, and draw different batches."""
        return [stage for stage in self.stages if stage.start == self.stages[-1].start]


BUNDLES = {
    "starter": Bundle(STUDENT_STAGES, 0.35, neutral_shift=-0.5, request_shift=1.5),
    "multilingual": Bundle(MULTILINGUAL_STAGES, 0.35, in_8_bits=True, whitening=0.15, neutral_shift=-0.7),
}

SCORED_REVIEWS = {"goods": 8000, "apps": 7000, "restaurants": 1500, "lounges": 250, "banking": 800}
# The domains whose aspect names the teacher is asked of each kind of review.
NAMES_FROM = {
    "goods": ("goods", "electronics", "fashion", "home"),
    "apps": ("apps", "online-shop", "travel-booking-site", "food-delivery"),
    "restaurants": ("restaurants", "restaurant", "cafe"),
    "lounges": ("lounges", "hotels"),
    "banking": ("apps", "banking-app", "credit-card", "money-transfer"),
}
