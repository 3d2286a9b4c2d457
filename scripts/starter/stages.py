"""The stages that build the bundled models: what each starts from, what it learns from, and its settings."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from modeling_heat.training.recipe import Recipe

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
    training=_TRAINING,
)
STUDENT = TEACHER.updated(
    name="starter", encoder="sentence-transformers/all-MiniLM-L6-v2", encoder_learning_rate=1.2e-4, frozen_layers=0
)
MULTILINGUAL = TEACHER.updated(
    name="multilingual",
    encoder="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    encoder_learning_rate=1e-4,
    frozen_layers=4,  # they keep the languages aligned, also those that it is not trained on
)

# Each source's share of the groups that are drawn.
_SMALL_CORPORA = {"roast": 1.5, "cebab": 3, "pros-cons": 3, "mams": 2, "mams-terms": 2, "liu": 1, "tsa-md": 1}
_TEACHER_SHARES = {"labelled": 50, "contrasts": 15, "written": 17, "named": 8, "dmaste": 4, "cebab": 2, "mams": 2}
_LABELS = {"labelled": 44, "contrasts": 15, "written": 13, "named": 5, "dmaste": 14, **_SMALL_CORPORA}
_WITH_SCORES = _LABELS | {"scored": 48, "labelled": 38, "contrasts": 27, "dmaste": 19, "pros-cons": 5, "named": 2}
_MORE_TRIPLES = _WITH_SCORES | {"scored": 26, "labelled": 42, "contrasts": 22, "dmaste": 32, "named": 4, "cebab": 4}
_MORE_LABELS = _MORE_TRIPLES | {"scored": 14, "labelled": 56, "dmaste": 26, "named": 5, "pros-cons": 3}


class Stage(NamedTuple):
    name: str
    start: str | None  # the stage whose model it goes on from
    recipe: Recipe
    shares: Mapping[str, float]

    @property
    def learns_vectors(self) -> bool:
        return self.recipe.name != TEACHER.name


def _stage(name: str, start: str | None, recipe: Recipe, shares: Mapping[str, float], **training: Any) -> Stage:
    return Stage(name, start, recipe.updated(training=training), shares)


_MORE_ON_VERDICTS = STUDENT.updated(objective=_OBJECTIVE | {"aspect_loss_weight": 0.15})
_STEADY = {"lr_scheduler_type": "constant_with_warmup"}
TEACHER_STAGE = _stage("teacher", None, TEACHER, _TEACHER_SHARES, max_steps=1100, per_device_train_batch_size=2)
STUDENT_STAGES = (
    _stage("student-1", None, STUDENT, _LABELS, max_steps=750, warmup_steps=50, **_STEADY),
    _stage("student-2", "student-1", STUDENT, _LABELS, max_steps=1300),
    _stage("student-3", "student-2", _MORE_ON_VERDICTS, _WITH_SCORES, max_steps=2500),
    _stage("student-4", "student-3", _MORE_ON_VERDICTS, _MORE_TRIPLES, max_steps=1250, warmup_steps=50, **_STEADY),
    _stage("student-5", "student-4", _MORE_ON_VERDICTS, _MORE_LABELS, max_steps=3700, warmup_steps=30),
)
_IN_ENGLISH = _LABELS | {"scored": 20, "labelled": 46, "contrasts": 10, "written": 16, "dmaste": 9}
_TRANSLATED: dict[str, float] = {
    "translated": 34,
    "native": 17,
    "labelled": 27,
    "scored": 4,
    "dmaste": 5,
    "named": 2,
    "cebab": 2,
    "pros-cons": 2,
}
_TRANSLATED |= {"roast": 4, "mams": 1.5, "liu": 1, "written": 2}
_MULTILINGUAL_VERDICTS = MULTILINGUAL.updated(objective=_MORE_ON_VERDICTS.objective)
_WITH_VECTORS = {"labelled": 55, "translated": 26, "native": 14, "roast": 2, "dmaste": 3}
_MORE_ON_VECTORS = MULTILINGUAL.updated(
    encoder_learning_rate=6e-5, objective=_MORE_ON_VERDICTS.objective | {"vector_loss_weight": 70.0}
)
MULTILINGUAL_STAGES = (
    _stage("multilingual-1", None, MULTILINGUAL, _IN_ENGLISH, max_steps=750, warmup_steps=50, **_STEADY),
    _stage("multilingual-2", "multilingual-1", _MULTILINGUAL_VERDICTS, _TRANSLATED, max_steps=1900, warmup_steps=20),
    _stage("multilingual-3", "multilingual-2", _MORE_ON_VECTORS, _WITH_VECTORS, max_steps=480, learning_rate=6e-4),
)


class Bundle(NamedTuple):
    """One of the package's models."""

    stages: tuple[Stage, ...]
    mention_threshold: float  # on validation data, a higher one gives fewer false verdicts but misses plain mentions
    in_8_bits: bool = False
    whitening: float = 0.0  # of its statements' vectors, from 0 for none to 0.5 for all the way
    neutral_shift: float = 0.0  # of its logit: written sentences are lukewarm more often than real ones


BUNDLES = {
    "starter": Bundle(STUDENT_STAGES, 0.35, neutral_shift=-0.5),
    "multilingual": Bundle(MULTILINGUAL_STAGES, 0.35, in_8_bits=True, whitening=0.15, neutral_shift=-0.7),
}

SCORED_REVIEWS = {"goods": 8000, "apps": 7000, "restaurants": 1500, "lounges": 500, "banking": 800}
# The domains whose aspect names the teacher is asked of each kind of review.
NAMES_FROM = {
    "goods": ("goods", "electronics", "fashion", "home"),
    "apps": ("apps", "online-shop", "travel-booking-site", "food-delivery"),
    "restaurants": ("restaurants", "restaurant", "cafe"),
    "lounges": ("lounges", "hotels"),
    "banking": ("apps", "banking-app", "credit-card", "money-transfer"),
}
