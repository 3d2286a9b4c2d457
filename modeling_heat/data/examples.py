"""The form that all labelled data is read into: a text with its opinions."""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NotRequired, TypedDict

from ..errors import HeatError

POLARITIES = ("negative", "neutral", "positive")


class CharacterRange(TypedDict):
    start: int
    end: int


class LabelledOpinion(TypedDict):
    aspect: str
    label: str | None  # None: mentioned, with no usable label ("conflict")
    span: CharacterRange | None  # set when the aspect is this one occurrence of a term
    terms: list[CharacterRange] | None  # []: there is no term; None: nobody marked them
    evidence: list[CharacterRange] | None  # opinion phrases, where the corpus marks them
    scores: list[float] | None  # a teacher model's probabilities, which take the label's place in training


class Example(TypedDict):
    id: str
    group: str  # the review; a group is never divided between splits
    text: str
    opinions: list[LabelledOpinion]
    absent: list[str]  # aspects known not to be mentioned
    unlinked_terms: NotRequired[list[LabelledOpinion]]  # its terms, if the corpus does not link them to categories


@dataclass
class LabelledData:
    """What a training run learns from and is measured on."""

    name: str
    train: list[Example]
    validation: list[Example]
    labels: list[str]
    aspects: list[str]
    test: list[Example] = field(default_factory=list)
    corpora: list[str] = field(default_factory=list)  # keys of `corpora.CREDITS`, or Hub dataset ids
    language: str | None = None


def opinion(
    aspect: str,
    label: str | None,
    span: CharacterRange | None = None,
    terms: list[CharacterRange] | None = None,
    evidence: list[CharacterRange] | None = None,
) -> LabelledOpinion:
    return LabelledOpinion(aspect=aspect, label=label, span=span, terms=terms, evidence=evidence, scores=None)


def moved(original: LabelledOpinion, by: int) -> LabelledOpinion:
    """A copy of the opinion with all its spans shifted right `by` characters."""

    def move(spans: list[CharacterRange] | None) -> list[CharacterRange] | None:
        return (
            None
            if spans is None
            else [CharacterRange(start=span["start"] + by, end=span["end"] + by) for span in spans]
        )

    span = move([original["span"]]) if original["span"] else None
    return {
        **original,
        "span": span[0] if span else None,
        "terms": move(original["terms"]),
        "evidence": move(original["evidence"]),
    }


def pool_opinions(opinions: Iterable[LabelledOpinion]) -> list[LabelledOpinion]:
    """One opinion per aspect. Mixed polarities give the sign of positives minus negatives."""
    groups: dict[str, list[LabelledOpinion]] = {}
    for one in opinions:
        groups.setdefault(one["aspect"], []).append(one)
    pooled = []
    for aspect, group in groups.items():
        votes = Counter(one["label"] for one in group if one["label"])
        balance = votes["positive"] - votes["negative"]
        label = POLARITIES[1 + (balance > 0) - (balance < 0)] if len(votes) > 1 else next(iter(votes), None)
        terms, evidence = _union([one["terms"] for one in group]), _union([one["evidence"] for one in group])
        pooled.append(opinion(aspect, label, terms=terms, evidence=evidence))
    return pooled


def _union(lists: list[list[CharacterRange] | None]) -> list[CharacterRange] | None:
    if None in lists:
        return None
    distinct = {(span["start"], span["end"]) for spans in lists for span in spans or []}
    return [CharacterRange(start=start, end=end) for start, end in sorted(distinct)]


def text_key(text: str) -> str:
    """A key for finding duplicate texts: their letters and digits, casefolded."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold())) or text.strip()


def without_texts(examples: Iterable[Example], held_out: Iterable[Example]) -> list[Example]:
    keys = {text_key(example["text"]) for example in held_out}
    return [example for example in examples if text_key(example["text"]) not in keys]


def split_off(examples: Sequence[Example], share: float) -> tuple[list[Example], list[Example]]:
    """Split into the rest and about `share` of the examples, keeping each group together.

    Groups are taken in the order of their hashes, so the split is the same for every seed, and corpora
    that share reviews set nearly the same ones aside.
    """
    sizes = Counter(example["group"] for example in examples)
    if len(sizes) < 2:
        raise HeatError("There are fewer than two different texts, so none can be kept for validation. Label more.")
    chosen, count = set(), 0
    for group in sorted(sizes, key=lambda group: hashlib.sha256(group.encode(errors="replace")).digest())[:-1]:
        if count >= share * len(examples):
            break
        chosen.add(group)
        count += sizes[group]
    return [one for one in examples if one["group"] not in chosen], [one for one in examples if one["group"] in chosen]
