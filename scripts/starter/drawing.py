"""Random groups of lessons from the starter's data. What a group holds depends on its number and the seed alone."""

from collections import Counter
from collections.abc import Mapping, Sequence
from random import Random
from typing import Protocol

from modeling_heat.data.marked import MarkedText
from modeling_heat.inference.names import SPAN, Aspect
from modeling_heat.language.words import reading_length
from modeling_heat.training.lessons import Lesson, Question

from . import augmentation, questions
from .domains import OVERALL, Domain
from .held_out import HeldOut
from .own_data import foreign_aspects, survey_lines

GROUP_CHARACTERS = 900  # a group's texts share the names that they are asked, which the encoder must read too
_ASKED_ASPECTS, _FOREIGN_ASPECTS = 18, 3
_HINTED = 0.15
_OVERALL_NAMES = ["overall", "overall experience", "general impression", "overall satisfaction", "miscellaneous"]
_CALL_PASSING_MENTIONS_NEUTRAL = {("mams", "restaurant"), ("labelled", "restaurants")}


class Source(Protocol):
    """Texts of one source on one kind of product."""

    source: str
    size: int

    def lessons(self, random: Random) -> list[Lesson]: ...


class Surveys:
    """What survey tools and review sites put around a review, and what people write who have nothing to say."""

    def __init__(self, held_out: HeldOut, language: str = "en") -> None:
        lines = [(line[0], line[2:]) for line in survey_lines(language) if line[2:] not in held_out]
        self.non_answers = [text for sign, text in lines if sign == "n"]
        self.questions = [(sign, text) for sign, text in lines if sign != "n"]
        self.site_labels = [line for line in survey_lines("site-labels") if line not in held_out]


class Drawer:
    """Draws lessons from one domain's labelled texts."""

    list_joints: tuple[str, ...] = (", ", " and ")

    def __init__(self, domain: Domain, held_out: HeldOut, surveys: Surveys) -> None:
        self.domain, self.held_out, self.surveys = domain, held_out, surveys
        self.source, self.size = domain.source, len(domain.texts)
        self.foreign = foreign_aspects().get(domain.name, [])
        self.terms, self.phrases = domain.terms(), domain.phrases()
        self.by_label = {
            label: [text for text in domain.texts if [remark.label for remark in text.remarks] == [label]]
            for label in ("positive", "negative")
        }

    def lessons(self, random: Random) -> list[Lesson]:
        texts: list[MarkedText] = []
        while sum(reading_length(text.text) + 15 for text in texts) < GROUP_CHARACTERS:
            texts.append(self.text(random))
        present = {key for text in texts for remark in text.remarks for key in remark.aspects}
        keys = sorted(self.domain.aspects, key=lambda key: (key not in present, random.random()))
        keys = keys[: max(_ASKED_ASPECTS, len(present) + 4)]
        names = {key: self.aspect(key, random) for key in (*keys, OVERALL)}
        foreign = random.sample(self.foreign, min(_FOREIGN_ASPECTS, len(self.foreign)))
        lessons = [Lesson(text, self._questions(text, texts, names, random)) for text in texts]
        for text, asked in lessons:
            asked += [Question(Aspect(name)) for name in foreign if name not in text.text.lower()]
        return lessons

    def _questions(
        self, text: MarkedText, group: list[MarkedText], names: dict[str, Aspect], random: Random
    ) -> list[Question]:
        if self.source == "pros-cons":  # a verdict, with no word of its aspect
            return [Question(names[OVERALL], text.remarks, False, (0, len(text.text)))]
        if self.source == "complaints":  # likewise
            return [Question(Aspect(SPAN), [remark], False, remark.place) for remark in text.remarks]
        asked = [*questions.about_aspects(text, names, random), *questions.about_terms(text, random)]
        if self.source == "labelled":
            asked += questions.about_free_names(text, group, random)
        elif text.complete:
            asked += questions.about_other_terms(text, self.terms, random)
        if (self.source, self.domain.name) in _CALL_PASSING_MENTIONS_NEUTRAL:
            return [questions.without_neutral_mentions(question) for question in asked]
        return asked

    def aspect(self, key: str, random: Random) -> Aspect:
        """One of an aspect's names, at times with hints."""
        names = _OVERALL_NAMES if key == OVERALL else self.domain.aspects[key]
        name = names[0] if random.random() < 0.2 else random.choice(names)
        if key == OVERALL or random.random() > _HINTED:
            return Aspect(name)
        pools = [pool for pool in (names, self.terms[key], self.terms[key], self.phrases[key]) if pool]
        hints = dict.fromkeys(random.choice(random.choice(pools)) for _ in range(random.randint(1, 4)))
        return Aspect(name, tuple(hint for hint in hints if hint != name))

    def text(self, random: Random) -> MarkedText:
        """A joined or garbled text can happen to spell one that is held out, so each is checked."""
        while True:
            text = augmentation.roughened(self.labelled_text(random), random)
            if text.has_statements and text.complete and not text.heading:
                text = self._as_exported(text, random)
            if text.text.strip() and text.text not in self.held_out:
                return text

    def labelled_text(self, random: Random) -> MarkedText:
        return self._written(random) if self.source in ("written", "contrasts") else random.choice(self.domain.texts)

    def _as_exported(self, text: MarkedText, random: Random) -> MarkedText:
        """At times beside a site's labels, or under a question. Neither changes what a whole sentence says."""
        chance = random.random()
        if chance < 0.06:
            return text._replace(heading=random.choice(self.surveys.questions)[1])
        if chance < 0.12:
            label = random.choice(self.surveys.site_labels)
            pieces = [label, random.choice((" | ", "\n", ". ", " - ", " ")), text]
            return augmentation.concatenated(*(pieces if random.random() < 0.6 else reversed(pieces)))  # type: ignore[arg-type]
        if chance < 0.135:
            names = [self.domain.aspects[key][0] for key in random.sample(list(self.domain.aspects), 3)]
            return augmentation.concatenated(text, random.choice("\n\n "), augmentation.form_scores(names, random))
        return text

    def term(self, random: Random) -> tuple[str, str]:
        key = random.choice(list(self.domain.aspects))
        return key, random.choice(random.choice([self.terms[key] or [key], self.domain.aspects[key]]))

    def _written(self, random: Random) -> MarkedText:
        def line() -> MarkedText:
            if random.random() < 0.04:
                return augmentation.scored(*self.term(random), random)
            return random.choice(self.domain.texts)

        def item(label: str) -> MarkedText:
            if random.random() < 0.3:
                return random.choice(self.by_label[label])
            return self.bare_answer("+" if label == "positive" else "-", random)

        chance = random.random()
        if chance < 0.04:
            labels = random.sample(list(self.by_label), random.choice((1, 2, 2, 2)))
            sides = {label: [item(label) for _ in range(random.choice((1, 1, 2, 3, 4)))] for label in labels}
            return augmentation.listed(sides, random)
        if chance < 0.16:
            return self.short_answer(random)
        count = random.choice((1, 1, 1, 1, 1, 2, 2, 3) if self.source == "written" else (1, 1, 1, 1, 2, 2))
        return augmentation.join([line() for _ in range(count)], random)

    def bare_answer(self, sign: str, random: Random) -> MarkedText:
        return augmentation.bare(*self.term(random), sign, random.choice(("", "", "the ")))

    def short_answer(self, random: Random) -> MarkedText:
        """To a survey's question: a non-answer, or a term or two that take their verdict from the question."""
        sign, question = random.choice(self.surveys.questions)
        if random.random() < 0.35:
            said = self.surveys.non_answers if random.random() < 0.7 else [augmentation.mashed_keys(random)]
            nothing = augmentation.concatenated(random.choice(said))
            return nothing._replace(heading=random.choice((question, "")))
        terms = [self.bare_answer(sign, random) for _ in range(random.choice((1, 1, 1, 2)))]
        pieces = terms if len(terms) == 1 else [terms[0], random.choice(self.list_joints), terms[1]]
        heading = "" if sign == "~" and random.random() < 0.5 else question  # a bare term alone says nothing either
        return augmentation.concatenated(*pieces)._replace(heading=heading)  # type: ignore[arg-type]


class Mixture:
    """A dataset of groups of lessons. A source is drawn by its share, and within it a domain by its size."""

    def __init__(self, sources: Sequence[Source], shares: Mapping[str, float], groups: int, seed: str) -> None:
        self.sources = [source for source in sources if source.source in shares and source.size]
        self.groups, self.seed = groups, seed
        self.sizes: Counter[str] = Counter()
        for source in self.sources:
            self.sizes[source.source] += source.size
        self.weights = [shares[source.source] * source.size / self.sizes[source.source] for source in self.sources]

    def __len__(self) -> int:
        return self.groups

    def __getitem__(self, number: int) -> list[Lesson]:
        random = Random(f"{self.seed} {number}")
        return random.choices(self.sources, self.weights)[0].lessons(random)
