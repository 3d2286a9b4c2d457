"""What a recipe adds to its training examples, so that the answer has to depend on the aspect asked."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from ..data.examples import Example, moved, opinion, without_texts
from ..errors import HeatError
from ..language import english
from ..language.detection import is_english
from ..model.configuration_heat import HeatConfig
from .term_links import link_terms, mark_cues

_MAX_PART_CHARACTERS = 100
_CONTRAST_SHARE = 0.7  # the share of joined texts whose two parts must have different labels
_CANDIDATES = 50  # drawn for the second part
_FINAL_MARKS = " .!?…。！？"


class Supervision(NamedTuple):
    """A recipe's `supervision`. The defaults add nothing.

    Attributes:
        derive_terms: Link a text's marked terms to its aspects. In data that marks no terms, take each
            aspect's cue words (see `term_links.cue_strengths`) as its terms.
        joined_texts: How many texts to add per training text, each made by joining two texts on different aspects.
        absent_aspects: How many unmentioned aspects to ask of each text, with "no term" as the target. It applies
            only to Bernoulli attention, as a softmax must attend to something.
    """

    derive_terms: bool = False
    joined_texts: float = 0.0
    absent_aspects: int = 0

    def check(self) -> None:
        if not isinstance(self.derive_terms, bool):
            raise HeatError(f"The recipe's derive_terms is {self.derive_terms!r}; expected true or false.")
        if not (isinstance(self.joined_texts, int | float) and 0 <= self.joined_texts <= 10):
            raise HeatError(f"The recipe's joined_texts is {self.joined_texts!r}; expected a number from 0 to 10.")
        if not (isinstance(self.absent_aspects, int) and self.absent_aspects >= 0):
            raise HeatError(f"The recipe's absent_aspects is {self.absent_aspects!r}; expected a count, 0 or more.")

    def examples(
        self, train: Sequence[Example], held_out: Sequence[Example], config: HeatConfig, seed: int
    ) -> list[Example]:
        """The examples to train on. `held_out` is used only to drop joined texts that happen to equal one of them."""
        random, examples = Random(seed), list(train)
        if self.derive_terms:
            examples = link_terms(examples)
            if not _has_terms(examples):
                examples = mark_cues(examples)
        count = round(self.joined_texts * len(train))
        examples += without_texts(join_texts(examples, count, config.language, random), held_out)
        if self.absent_aspects and config.aspect_attention == "bernoulli" and _has_terms(examples):
            examples = [ask_absent(example, self.absent_aspects, random) for example in examples]
        return examples


def _has_terms(examples: Sequence[Example]) -> bool:
    return any(known["terms"] for example in examples for known in example["opinions"])


def _aspects(example: Example) -> set[str]:
    return {known["aspect"] for known in example["opinions"]}


def _labels(example: Example) -> set[str | None]:
    return {known["label"] for known in example["opinions"]}


def _can_be_part(example: Example) -> bool:
    """Whether a text can be joined: it is short, its aspects are not spans, and no span covers its end punctuation."""
    opinions, end = example["opinions"], len(example["text"].rstrip(_FINAL_MARKS))
    spans = [span for known in opinions for span in (known["terms"] or []) + (known["evidence"] or [])]
    on_categories = bool(opinions) and not any(known["span"] for known in opinions)
    return on_categories and end <= _MAX_PART_CHARACTERS and all(span["end"] <= end for span in spans)


def _apart(first: Example, second: Example) -> bool:
    """Whether each text is known not to mention the other's aspects, so that all labels hold once joined."""
    return _aspects(first) <= set(second["absent"]) and _aspects(second) <= set(first["absent"])


def _join(first: Example, second: Example, joint: str) -> Example:
    head = first["text"].rstrip(_FINAL_MARKS) + joint
    return Example(
        id=f"{first['id']}+{second['id']}",
        group=first["group"],
        text=head + second["text"],
        opinions=[*first["opinions"], *(moved(known, len(head)) for known in second["opinions"])],
        absent=sorted(set(first["absent"]) & set(second["absent"])),
    )


def join_texts(examples: Sequence[Example], count: int, language: str | None, random: Random) -> list[Example]:
    """Up to `count` sentences, each made of two short texts on different aspects, most of which disagree."""
    parts = [example for example in examples if _can_be_part(example)]
    joined = []
    for first in random.choices(parts, k=count) if parts else []:
        must_differ = random.random() < _CONTRAST_SHARE
        for second in random.choices(parts, k=_CANDIDATES):
            differ = _labels(first) != _labels(second)
            if _apart(first, second) and (differ or not must_differ):
                joints = english.JOINTS + english.CONTRASTS * differ if is_english(language) else (", ",)
                left, right = random.sample([first, second], 2)
                joined.append(_join(left, right, random.choice(joints)))
                break
    return joined


def ask_absent(example: Example, count: int, random: Random) -> Example:
    """The example with up to `count` of its absent aspects as questions that have no term and no label."""
    if not example["opinions"]:
        return example
    chosen = random.sample(example["absent"], min(count, len(example["absent"])))
    return {
        **example,
        "opinions": example["opinions"] + [opinion(aspect, None, terms=[]) for aspect in chosen],
        "absent": [aspect for aspect in example["absent"] if aspect not in chosen],
    }
