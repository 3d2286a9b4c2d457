"""A student's training set: the labelled texts and variants of them, scored by a teacher."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from random import Random

from tqdm import tqdm

from ..data.examples import Example, Opinion, Span
from ..evaluation.scoring import ask
from ..pipeline_heat import AspectSentimentPipeline
from . import augmentation
from .augmentation import Vocabulary
from .naming import rename
from .union import is_about_laptops

_SHORT = 14  # words; the texts that are joined, and that are cheap for the teacher to read
_TERSE = 7  # words
_SURE = 0.8  # a score from which the teacher is believed
_GOLD_SHARE = 0.5  # of a target, where there is a human label beside the teacher's scores


def teach(teacher: AspectSentimentPipeline, examples: Sequence[Example]) -> list[Example]:
    """The examples with the teacher's scores and evidence on each opinion."""
    labels = teacher.model.config.labels
    taught: list[Example] = []
    for start in tqdm(range(0, len(examples), 1024), desc="Teacher"):
        chunk: list[Example] = [{**example, "absent": []} for example in examples[start : start + 1024]]
        results = iter(outcome.result for outcome in ask(teacher, chunk))
        for example in examples[start : start + 1024]:
            opinions: list[Opinion] = []
            for one, result in zip(example["opinions"], results, strict=False):
                if result["label"] is None:
                    continue
                gold = _GOLD_SHARE if one["label"] else 0
                scores = [(1 - gold) * result["scores"][name] + gold * (name == one["label"]) for name in labels]
                evidence = [Span(start=span["start"], end=span["end"]) for span in result["evidence"]]
                opinions.append(
                    {**one, "label": one["label"] or result["label"], "scores": scores, "evidence": evidence}
                )
            taught.append({**example, "opinions": opinions})
    return taught


def _draw(count: int, make: Callable[[], Example | None]) -> list[Example]:
    """Up to `count` examples with different texts."""
    made: dict[str, Example] = {}
    for _ in range(5 * count):
        if len(made) < count and (example := make()) and example["opinions"]:
            made[example["text"]] = example
    return list(made.values())


def _short(examples: Sequence[Example], words: int) -> list[Example]:
    return [example for example in examples if example["opinions"] and len(example["text"].split()) <= words]


def taught_texts(
    teacher: AspectSentimentPipeline, examples: Sequence[Example], vocabulary: Vocabulary, random: Random
) -> tuple[list[Example], list[Example]]:
    """The examples, and their clauses, negations and rewordings, all scored by the teacher."""
    originals, size = teach(teacher, examples), len(examples)
    parts = [clause for example in originals for clause in augmentation.clauses(example)]
    parts = teach(teacher, random.sample(parts, min(len(parts), size)))
    opinion_words = [
        word
        for example in originals
        for one in example["opinions"]
        for span in one["evidence"] or []
        if one["label"] != "neutral" and vocabulary.neighbours(word := example["text"][span["start"] : span["end"]])
    ] or vocabulary.words
    opinion_words = sorted(set(opinion_words))  # rare words as often as common ones
    bases = _short(originals, 22) * 2 + _short(parts, _SHORT)
    variants = _draw(size // 2, lambda: augmentation.negate(random.choice(bases), random))
    variants += _draw(2 * size, lambda: augmentation.reword(random.choice(bases), vocabulary, opinion_words, random))
    return originals, parts + teach(teacher, variants)


def _term_names(examples: Sequence[Example]) -> list[str]:
    terms = sorted({one["aspect"].lower() for example in examples for one in example["opinions"] if one["span"]})
    return [term for term in terms if len(term.split()) <= 2 and term.replace(" ", "").isalpha()]


def student_texts(
    originals: list[Example], variants: list[Example], vocabulary: Vocabulary, random: Random
) -> list[Example]:
    """What the student reads in its first pass. Each repeat of a text asks it in other words."""
    terms, short, size = _term_names(originals), _short(originals * 4 + variants, _SHORT), len(originals)
    nouns = vocabulary.words + terms * 4

    def swapped() -> Example | None:
        return augmentation.swap_term(random.choice(short), nouns, random)

    def joined() -> Example | None:
        first, second = (swapped() if random.random() < 0.2 else random.choice(short) for _ in range(2))
        return augmentation.join(first, second, random) if first and second else None

    texts = originals * 5 + variants + _draw(size // 2, swapped) + _draw(2 * size, joined)
    return [rename(example, terms, vocabulary, random) for example in texts]


def finishing_texts(
    originals: list[Example], variants: list[Example], vocabulary: Vocabulary, random: Random
) -> list[Example]:
    """The second pass: the human labels alone, and pairs of terse clauses, whose opinions are easily confused."""
    terms, size = _term_names(originals), len(originals)
    nouns = vocabulary.words + terms * 4
    terse: dict[tuple[bool, str | None], list[Example]] = defaultdict(list)  # by product and label
    for example in _short(originals * 3 + variants, _TERSE):
        label = example["opinions"][0]["label"]
        if all(one["label"] == label and max(one["scores"] or [1]) > _SURE for one in example["opinions"]):
            terse[is_about_laptops(example), label].append(example)

    def clause(pool: list[Example]) -> Example:
        example = random.choice(pool)
        return (augmentation.swap_term(example, nouns, random) if random.random() < 0.25 else None) or example

    def paired() -> Example | None:
        laptops = random.random() < 0.3  # never mixed, as `rename` takes the other product's aspects as absent
        first, other = (terse[laptops, label] for label in random.sample(["positive", "negative"], 2))
        second = other if random.random() < 0.75 else first
        return augmentation.join(clause(first), clause(second), random) if first and second else None

    gold: list[Example] = [{**e, "opinions": [{**one, "scores": None} for one in e["opinions"]]} for e in originals]
    texts = gold * 3 + random.sample(variants, min(size // 8, len(variants))) + _draw(size, paired)
    return [rename(example, terms, vocabulary, random) for example in texts]
