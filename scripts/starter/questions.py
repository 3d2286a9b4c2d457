"""What to ask of a labelled text: the aspects that it judges, and near misses, so that the model learns to say no."""

from collections.abc import Iterator, Mapping, Sequence
from random import Random

from modeling_heat.data.marked import MarkedText, Range, Remark
from modeling_heat.inference.names import SPAN, Aspect
from modeling_heat.model.losses.equations import UNKNOWN
from modeling_heat.training.lessons import Question, Score

from .domains import OVERALL, is_name
from .own_data import related_aspects

NEUTRAL = (0.0, 1.0, 0.0)


def _stems(*words: str) -> set[str]:
    return {word[:4] for word in " ".join(words).lower().split()}


def about_aspects(text: MarkedText, names: Mapping[str, Aspect], random: Random) -> Iterator[Question]:
    """The aspects that it has labels for. A complete text is asked all of `names`."""
    present = dict.fromkeys(aspect for remark in text.remarks for aspect in remark.aspects)
    for key in present | dict.fromkeys(text.absent) | dict.fromkeys(names if text.complete else ()):
        if key == OVERALL and random.random() > (0.7 if key in present else 0.2):
            continue
        aspect, covered = names.get(key, Aspect(key)), {key, *related_aspects(">").get(key, ())}
        remarks = [remark for remark in text.remarks if covered & set(remark.aspects)]
        if not remarks and present.keys() & related_aspects("~").get(key, ()):
            continue  # people disagree on whether a tight shoe is a matter of comfort
        at = text.text.lower().find(key) if key in text.absent and text.complete and not remarks else -1
        if at >= 0 and random.random() < 0.4:  # only named in passing: neutral, if a verdict is forced
            yield Question(aspect, scores=[Score((at, at + len(key)), 0, NEUTRAL)])
        else:
            yield Question(aspect, remarks, text.complete or not remarks)


def without_neutral_mentions(question: Question) -> Question:
    """For sources that call a passing mention neutral. Its label is taught, but not that it judges the aspect."""
    if question.span or {remark.label for remark in question.remarks} != {"neutral"}:
        return question
    return Question(question.aspect, everywhere=False, scores=[Score(question.remarks[0].place, UNKNOWN, NEUTRAL)])


def about_terms(text: MarkedText, random: Random) -> Iterator[Question]:
    """Up to two of its terms, each as a span or as a name."""
    terms = sorted({term for remark in text.remarks if not remark.general for term in remark.terms})
    for term in random.sample(terms, min(2, len(terms))):
        own, word = [remark for remark in text.remarks if term in remark.terms], text.text[slice(*term)].lower()
        if random.random() < 0.45:
            yield Question(Aspect(SPAN), own, False, term)
        elif is_name(word) and text.text.lower().count(word) == 1 and random.random() < 0.6:
            own = [remark._replace(terms=(term,), phrases=_phrases_of(remark, term)) for remark in own]
            yield Question(Aspect(word), own, False)


def _phrases_of(remark: Remark, term: Range) -> tuple[Range, ...]:
    return tuple(phrase for phrase, linked in remark.links() if linked == term)


def about_free_names(text: MarkedText, others: Sequence[MarkedText], random: Random) -> Iterator[Question]:
    """The names that its labeller chose freely, and those of `others` that are clearly about something else."""
    named = [remark for remark in text.remarks if is_name(remark.name)]
    for name in random.sample(names := sorted({remark.name for remark in named}), min(3, len(names))):
        own = [remark for remark in named if remark.name == name]
        keys, rest = {key for remark in own for key in remark.aspects}, [r for r in named if r.name != name]
        is_alone = not any(keys & set(remark.aspects) or _stems(name) & _stems(remark.name) for remark in rest)
        yield Question(Aspect(name), own, is_alone)
    keys = {key for remark in text.remarks for key in remark.aspects}
    stems = _stems(text.text, *(f"{remark.name} {remark.gist}" for remark in named))
    strangers = {
        remark.name
        for other in others
        for remark in other.remarks
        if remark.aspects and is_name(remark.name) and not keys & set(remark.aspects)
    }
    strangers = sorted(name for name in strangers if not _stems(name) & stems)  # type: ignore[assignment]
    yield from (Question(Aspect(name)) for name in random.sample(list(strangers), min(3, len(strangers))))


def about_other_terms(text: MarkedText, terms: Mapping[str, list[str]], random: Random) -> Iterator[Question]:
    """A term that other texts of its domain use for an aspect that this one does not judge."""
    present = {aspect for remark in text.remarks for aspect in remark.aspects}
    stranger = random.choice(terms[key := random.choice(list(terms))] or [""])
    if stranger and key not in present and not _stems(stranger) & _stems(text.text):
        yield Question(Aspect(stranger))
