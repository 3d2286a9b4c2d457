"""Labelled texts as the arguments of `HeatModel.forward`."""

from random import Random
from typing import NamedTuple

import numpy as np
import torch

from modeling_heat.backend import IN_OPINION, IN_TERM
from modeling_heat.batching import list_questions, make_batch
from modeling_heat.losses import UNKNOWN
from modeling_heat.names import SPAN, Aspect, NameEncoder
from modeling_heat.passages import Passages, encode_passages
from modeling_heat.questions import Asked
from modeling_heat.settings import ModelSettings

from .drawing import Drawer, Mixture
from .texts import OVERALL, Range, Remark, Text, is_name

DOMAINS, TEXTS = 4, 6  # a batch holds this many domains, and this many texts of each
# Where people eat, a word such as "service" is not about these.
_EATING = ("restaurant", "cafe", "pub", "pizzeria", "fine-dining", "fast-food")
_NOT_IN_EATING = ("support", "support", "tech support", "software", "shipping", "battery", "display")

Batch = dict[str, torch.Tensor]


class Question(NamedTuple):
    aspect: Aspect
    remarks: list[Remark]  # those that answer it; none if the text does not speak of the aspect
    everywhere: bool  # they are all that it says of the aspect
    span: Range | None = None


def _stems(words: str) -> set[str]:
    return {word[:4] for word in words.lower().split()}


def questions_about(text: Text, drawer: Drawer, names: dict[str, Aspect], random: Random) -> list[Question]:
    present = {aspect: None for remark in text.remarks for aspect in remark.aspects}
    asked = {**present, **dict.fromkeys(text.absent), **dict.fromkeys(names if text.complete else ())}
    questions = [
        Question(
            names.get(key, Aspect(key)), [remark for remark in text.remarks if key in remark.aspects], text.complete
        )
        for key in asked
        if key != OVERALL or random.random() < (0.7 if key in present else 0.2)
    ]
    if drawer.domain.source == "pros-cons":  # a verdict, with no word of its aspect
        return [Question(names[OVERALL], list(text.remarks), False, (0, len(text.text)))]
    if drawer.domain.name in _EATING:
        questions.append(Question(Aspect(random.choice(_NOT_IN_EATING)), [], True))

    terms = sorted({term for remark in text.remarks for term in remark.terms})
    for term in random.sample(terms, min(2, len(terms))):  # a term is asked as a span, or as a name
        own, word = [remark for remark in text.remarks if term in remark.terms], text.text[slice(*term)].lower()
        if random.random() < 0.4:
            questions.append(Question(Aspect(SPAN), own, False, term))
        elif is_name(word) and text.text.lower().count(word) == 1 and random.random() < 0.7:
            own = [remark._replace(terms=(term,), phrases=_phrases_of(remark, term)) for remark in own]
            questions.append(Question(Aspect(word), own, False))
    if text.complete:  # and another aspect's term is not spoken of; nor, mostly, is another term of the same
        for key in random.sample(list(drawer.terms), 2):
            stranger = random.choice(drawer.terms[key] or [""])
            is_apart = key not in present or (bool(terms) and random.random() < 0.5)
            if stranger and is_apart and not _stems(stranger) & _stems(text.text):
                questions.append(Question(Aspect(stranger), [], True))
    return questions


def _phrases_of(remark: Remark, term: Range) -> tuple[Range, ...]:
    return tuple(phrase for phrase, linked in remark.links() if linked == term)


class BatchBuilder:
    """Fills in one batch's targets, passage by passage."""

    def __init__(self, passages: Passages, labels: list[str]) -> None:
        self.passages, self.labels, self.width = passages, labels, int(passages.length.max())
        shape = len(passages.owner), self.width
        self.tags = np.full((*shape, 4), UNKNOWN, np.float32)
        self.polarities = np.zeros((*shape, len(labels)), np.float32)
        self.links = np.zeros((*shape, self.width), np.float32)
        self.aspects: dict[Aspect, int] = {}
        self.pairs: list[tuple[int, int, int]] = []
        self.spans: list[Range] = []
        self.relevance: list[np.ndarray] = []
        self.mentions: list[int] = []
        self.verdicts: list[list[float]] = []

    def tokens(self, row: int, characters: Range) -> slice:
        return slice(*self.passages.token_range(row, *characters))

    def mark_opinions(self, row: int, text: Text) -> None:
        self.tags[row, : self.passages.length[row]] = 0
        for remark in text.remarks:
            for inside, marks in ((IN_TERM, remark.terms), (IN_OPINION, remark.phrases)):
                for mark in marks:
                    self.tags[row, self.tokens(row, mark), inside] = 1
                    self.tags[row, self.tokens(row, mark), inside + 1][:1] = 1
            for phrase in remark.phrases:
                self.polarities[row, self.tokens(row, phrase)] = self._verdict([remark])
            for phrase, term in remark.links():
                self.links[row, self.tokens(row, phrase), self.tokens(row, term)] = 1
        for characters in text.unmarked:
            self.tags[row, self.tokens(row, characters)] = UNKNOWN

    def _verdict(self, remarks: list[Remark]) -> list[float]:
        votes = [remark.label for remark in remarks if remark.label]
        return [votes.count(label) / max(1, len(votes)) for label in self.labels]

    def _marked(self, row: int, remarks: list[Remark] | tuple[Remark, ...]) -> np.ndarray:
        marked = np.zeros(self.width, bool)
        for remark in remarks:
            for mark in remark.terms + remark.phrases:
                marked[self.tokens(row, mark)] = True
        return marked

    def ask(self, row: int, text: Text, questions: list[Question]) -> None:
        first, sentences = self.passages.first_sentence[row], self.passages.sentences
        own = slice(first, first + self.passages.sentence_count[row])
        bounds, token_ranges = sentences.bounds[own].tolist(), sentences.tokens[own].tolist()
        all_marks, position = self._marked(row, text.remarks), np.arange(self.width)
        for aspect, remarks, everywhere, span in questions:
            relevance = np.where(all_marks, 0, UNKNOWN).astype(np.float32)
            if remarks and not everywhere and not text.complete:
                relevance[:] = UNKNOWN  # the other remarks may be about this aspect too
            relevance[self._marked(row, remarks)] = 1
            if span:
                if (tokens := self.tokens(row, span)).stop:
                    self._add(
                        row, aspect, [(tokens.start, tokens.stop)], UNKNOWN, remarks, np.full(self.width, UNKNOWN)
                    )
                continue
            vague = [remark for remark in remarks if remark.place == (0, len(text.text)) and not text.complete]
            if vague:  # somewhere in the text: the sentence that fits best answers for all
                if bounds[0][0] == 0 and bounds[-1][1] >= len(text.text.rstrip()):
                    self._add(row, aspect, token_ranges, 1, vague, relevance)
                continue
            for (start, end), (low, high) in zip(bounds, token_ranges, strict=True):
                here = [remark for remark in remarks if any(a < end and b > start for a, b in _anchors(remark))]
                near = any(remark.place[0] < end and remark.place[1] > start for remark in remarks)
                if high > low and (here or not remarks or (everywhere and not near)):
                    outside = (position < low) | (position >= high)
                    own_relevance = relevance if here else np.where(outside, UNKNOWN, relevance)
                    self._add(row, aspect, [(low, high)], int(bool(here)), here, own_relevance)

    def _add(
        self, row: int, aspect: Aspect, spans: list[Range], mention: int, remarks: list[Remark], relevance: np.ndarray
    ) -> None:
        for span in spans:
            self.pairs.append((row, self.aspects.setdefault(aspect, len(self.aspects)), len(self.mentions)))
            self.spans.append(span)
            self.relevance.append(relevance)
        self.mentions.append(mention)
        self.verdicts.append(self._verdict(remarks))

    def tensors(self, names: NameEncoder) -> Batch:
        pairs, labels = torch.tensor(self.pairs), torch.tensor(self.verdicts)
        no_questions = list_questions([Asked([], {})] * (int(self.passages.owner.max()) + 1))
        texts = make_batch(self.passages, np.arange(len(self.tags)), no_questions, names.pad_token_id)
        return {
            "input_ids": torch.from_numpy(texts.input_ids),
            "attention_mask": torch.from_numpy(texts.mask).long(),
            "aspect_ids": torch.tensor(names(list(self.aspects))),
            "pairs": pairs,
            "spans": torch.tensor(self.spans),
            "judged": labels[pairs[:, 2]].sum(1).nonzero()[:, 0],
            "labels": labels,
            "mention_labels": torch.tensor(self.mentions),
            "relevance_labels": torch.from_numpy(np.stack(self.relevance).astype(np.float32)),
            "tag_labels": torch.from_numpy(self.tags),
            "polarity_labels": torch.from_numpy(self.polarities),
            "link_labels": torch.from_numpy(self.links),
        }


def _anchors(remark: Remark) -> tuple[Range, ...]:
    """Where a remark surely is: a heading that it rests on lies outside its place, and does not count."""
    inside = tuple(mark for mark in remark.terms + remark.phrases if remark.place[0] <= mark[0] < remark.place[1])
    return (inside or (remark.place,)) + remark.terms


def draw_batch(mixture: Mixture, settings: ModelSettings, names: NameEncoder, random: Random) -> Batch:
    texts, questions = [], []
    for drawer in mixture.draw(DOMAINS, random):
        aspects = {key: drawer.aspect(key, random) for key in (*drawer.domain.aspects, OVERALL)}
        for _ in range(TEXTS * (3 if drawer.domain.source == "pros-cons" else 1)):  # those are a third as long
            texts.append(drawer.text(random))
            questions.append(questions_about(texts[-1], drawer, aspects, random))
    passages = encode_passages([text.text for text in texts], names.tokenizer, settings)
    builder = BatchBuilder(passages, settings.labels)
    for row, owner in enumerate(passages.owner.tolist()):
        builder.mark_opinions(row, texts[owner])
        builder.ask(row, texts[owner], questions[owner])
    return builder.tensors(names)
