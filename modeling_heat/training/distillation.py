"""A student's training set: the labelled texts and variants of them, scored by a teacher."""

from collections.abc import Callable, Sequence
from random import Random

from tqdm import tqdm

from ..data.examples import Example, Opinion, Span
from ..evaluation.scoring import ask
from ..pipeline_heat import AspectSentimentPipeline
from . import augmentation
from .augmentation import Vocabulary
from .naming import rename

_SHORT = 14  # words; the texts that are joined, and that are cheap for the teacher to read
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


def student_texts(
    originals: list[Example], variants: list[Example], vocabulary: Vocabulary, repeats: int, random: Random
) -> list[Example]:
    """Everything that the student reads in its one pass; each repeat of a text asks it in other words."""
    terms = sorted({one["aspect"].lower() for example in originals for one in example["opinions"] if one["span"]})
    terms = [term for term in terms if len(term.split()) <= 2 and term.replace(" ", "").isalpha()]
    short, size = _short(originals * 4 + variants, _SHORT), len(originals)
    nouns = vocabulary.words + terms * 4

    def swapped() -> Example | None:
        return augmentation.swap_term(random.choice(short), nouns, random)

    def joined() -> Example | None:
        first, second = (swapped() if random.random() < 0.2 else random.choice(short) for _ in range(2))
        return augmentation.join(first, second, random) if first and second else None

    texts = originals * repeats + variants + _draw(size // 2, swapped) + _draw(2 * size, joined)
    return [rename(example, terms, vocabulary, random) for example in texts]
