"""A student's training set: the labelled texts and variants of them, scored by a teacher."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from random import Random

from tqdm import tqdm

from ..data.examples import Example, Opinion, Span, opinion
from ..evaluation.scoring import ask
from ..pipeline_heat import AspectSentimentPipeline, Result
from . import augmentation
from .augmentation import Vocabulary
from .naming import rename
from .union import is_about_laptops, is_from_mams, surely_absent

_SHORT = 14  # words; the texts that are joined, and that are cheap for the teacher to read
_TERSE = 7  # words
_SURE = 0.8  # a score from which the teacher is believed
_MENTIONED, _UNMENTIONED = 0.7, 0.15  # mention scores past which the teacher is believed
_GOLD_SHARE = 0.5  # of a target, where there is a human label beside the teacher's scores


def _scored(one: Opinion, result: Result, labels: Sequence[str]) -> Opinion:
    gold = _GOLD_SHARE if one["label"] else 0
    scores = [(1 - gold) * result["scores"][name] + gold * (name == one["label"]) for name in labels]
    evidence = [Span(start=span["start"], end=span["end"]) for span in result["evidence"]]
    return {**one, "label": one["label"] or result["label"], "scores": scores, "evidence": evidence}


def teach(
    teacher: AspectSentimentPipeline, examples: Sequence[Example], categories: Sequence[str] = ()
) -> list[Example]:
    """The examples with the teacher's scores and evidence on each opinion.

    Of `categories`, those that an example says nothing about become opinions or absent, where the teacher is sure.
    """
    labels = teacher.model.config.labels
    taught: list[Example] = []
    for start in tqdm(range(0, len(examples), 1024), desc="Teacher"):
        chunk = examples[start : start + 1024]
        asked: list[Example] = []
        for example in chunk:
            known = {*example["absent"], *(one["aspect"] for one in example["opinions"] if not one["span"])}
            asked.append({**example, "absent": [name for name in categories if name not in known]})
        results = iter(outcome.result for outcome in ask(teacher, asked))
        for example, question in zip(chunk, asked, strict=True):
            answers = zip(example["opinions"], results, strict=False)
            opinions = [_scored(one, result, labels) for one, result in answers if result["label"]]
            absent = list(example["absent"])
            for name, result in zip(question["absent"], results, strict=False):
                mention = result["mention_score"] or 0
                if mention > _MENTIONED:
                    opinions.append(_scored(opinion(name, None), result, labels))
                elif mention < _UNMENTIONED:
                    absent.append(name)
            taught.append({**example, "opinions": opinions, "absent": surely_absent(absent, opinions)})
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


def _categories(examples: Sequence[Example]) -> list[str]:
    return sorted({one["aspect"] for example in examples for one in example["opinions"] if not one["span"]})


def taught_texts(
    teacher: AspectSentimentPipeline,
    mams_teacher: AspectSentimentPipeline,
    examples: Sequence[Example],
    vocabulary: Vocabulary,
    random: Random,
) -> tuple[list[Example], list[Example]]:
    """The examples, and their clauses, negations and rewordings, all scored.

    MAMS calls many a mild opinion neutral, so `mams_teacher` scores its sentences alone, and `teacher` all else.
    """
    semeval, size = [example for example in examples if not is_from_mams(example)], len(examples)
    clauses = _by_product([clause for example in examples for clause in augmentation.clauses(example)])
    whole, parts = [], []
    for laptops, own in _by_product(semeval).items():
        whole += teach(teacher, own, _categories(own))
        parts += teach(teacher, clauses[laptops], _categories(own))
    originals = whole + teach(mams_teacher, [example for example in examples if is_from_mams(example)])
    opinion_words = [
        word
        for example in originals
        for one in example["opinions"]
        for span in one["evidence"] or []
        if one["label"] != "neutral" and vocabulary.neighbours(word := example["text"][span["start"] : span["end"]])
    ] or vocabulary.words
    opinion_words = sorted(set(opinion_words))  # rare words as often as common ones
    bases = _short(whole, 22) * 2 + _short(parts, _SHORT)
    variants = _draw(size // 2, lambda: augmentation.negate(random.choice(bases), random))
    variants += _draw(2 * size, lambda: augmentation.reword(random.choice(bases), vocabulary, opinion_words, random))
    return originals, parts + teach(teacher, variants)


def _term_names(examples: Sequence[Example]) -> list[str]:
    terms = sorted({one["aspect"].lower() for example in examples for one in example["opinions"] if one["span"]})
    return [term for term in terms if len(term.split()) <= 2 and term.replace(" ", "").isalpha()]


def _by_product(examples: Sequence[Example]) -> dict[bool, list[Example]]:
    """Texts of two products are never joined, as `rename` takes the other product's aspects as absent."""
    return {laptops: [one for one in examples if is_about_laptops(one) == laptops] for laptops in (False, True)}


def _repeated(originals: Sequence[Example], semeval: int, mams: int) -> list[Example]:
    """MAMS has most of the words, and calls far more mentions neutral, so it is repeated less often."""
    return [example for example in originals for _ in range(mams if is_from_mams(example) else semeval)]


def _join(pools: Sequence[list[Example]], nouns: Sequence[str], swap_share: float, random: Random) -> Example:
    """A text from each of two pools, joined. Now and then a noun takes a term's place."""

    def clause(pool: list[Example]) -> Example:
        example = random.choice(pool)
        return (augmentation.swap_term(example, nouns, random) if random.random() < swap_share else None) or example

    first, second = map(clause, pools)
    return augmentation.join(first, second, random)


def _terse_pairs(examples: Sequence[Example], nouns: Sequence[str], count: int, random: Random) -> list[Example]:
    """Pairs of terse clauses that mostly disagree, whose opinions are easily confused."""
    terse: dict[tuple[bool, str | None], list[Example]] = defaultdict(list)  # by product and label
    for example in _short(examples, _TERSE):
        label = example["opinions"][0]["label"]
        if all(one["label"] == label and max(one["scores"] or [1]) > _SURE for one in example["opinions"]):
            terse[is_about_laptops(example), label].append(example)

    def paired() -> Example | None:
        laptops = random.random() < 0.3
        first, other = (terse[laptops, label] for label in random.sample(["positive", "negative"], 2))
        second = other if random.random() < 0.75 else first
        return _join((first, second), nouns, 0.25, random) if first and second else None

    return _draw(count, paired)


def student_texts(
    originals: list[Example], variants: list[Example], vocabulary: Vocabulary, random: Random
) -> list[Example]:
    """What the student reads. Each repeat of a text asks it in other words."""
    terms, short, size = _term_names(originals), _short(originals * 4 + variants, _SHORT), len(originals)
    nouns, pools = vocabulary.words + terms * 4, _by_product(short)

    def joined() -> Example:
        pool = pools[is_about_laptops(random.choice(short))]
        return _join((pool, pool), nouns, 0.2, random)

    texts = _repeated(originals, semeval=6, mams=3) + variants
    texts += _draw(size // 2, lambda: augmentation.swap_term(random.choice(short), nouns, random))
    texts += _draw(size, joined) + _terse_pairs(originals * 3 + variants, nouns, size, random)
    return [rename(example, terms, vocabulary, random) for example in texts]
