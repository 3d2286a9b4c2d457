"""Training batches with a target for every sentence, from marked texts or from a teacher model's scores.

The starter is trained on these. `collator.py` makes the batches for labels that apply to a whole text.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from ..data.marked import MarkedText, Range, Remark
from ..inference.batching import padded_ids
from ..inference.names import Aspect
from ..inference.passages import encode_passages
from ..inference.settings import ModelSettings
from ..model.configuration_heat import HeatConfig
from ..model.losses.equations import UNKNOWN
from ..model.tokenization_heat import HeatTokenizer
from .token_targets import TokenTargets, label_shares


class Score(NamedTuple):
    """What is known of one aspect in one sentence."""

    sentence: Range
    mention: float  # the probability that the sentence judges the aspect
    verdict: Sequence[float]  # each label's probability; all zero to train no verdict


class Question(NamedTuple):
    """An aspect that is asked of a text. It is answered by `remarks`, or else by `scores`."""

    aspect: Aspect
    remarks: Sequence[Remark] = ()
    everywhere: bool = True  # no other sentence of the text judges the aspect
    span: Range | None = None  # the aspect is these characters of the text
    scores: Sequence[Score] = ()


class Lesson(NamedTuple):
    """One training text, and the aspects asked of it with their answers."""

    text: MarkedText
    questions: list[Question]


class LessonCollator:
    """Turns lists of lessons into the arguments of `HeatModel.forward`. Every batch gets the same `rivals`."""

    def __init__(self, tokenizer: HeatTokenizer, config: HeatConfig, rivals: np.ndarray | None = None) -> None:
        self.names, self.settings = tokenizer.name_encoder(), ModelSettings.of(vars(config))
        self.rivals = {} if rivals is None else {"rival_vectors": rivals}

    def __call__(self, groups: Sequence[Sequence[Lesson]]) -> dict[str, torch.Tensor]:
        lessons = [lesson for group in groups for lesson in group]
        texts, headings = [lesson.text.text for lesson in lessons], [lesson.text.heading for lesson in lessons]
        passages = encode_passages(texts, self.names.tokenizer, self.settings, headings)
        lessons, rows = [lessons[owner] for owner in passages.owner], np.arange(len(passages.owner))
        targets = TokenTargets(passages, rows.tolist(), [lesson.text for lesson in lessons], self.settings.labels)
        pairs = _Pairs(targets)
        for row, lesson in enumerate(lessons):
            for question in lesson.questions:
                pairs.ask(row, question)

        input_ids, mask = padded_ids(passages, rows, self.settings.pad_token_id)
        arrays = {"input_ids": input_ids, "attention_mask": mask.astype(np.int64)}
        arrays |= {"aspect_ids": np.array(self.names(list(pairs.aspects)))}
        arrays |= pairs.arrays() | targets.opinions() | targets.statements() | self.rivals
        return {name: torch.from_numpy(array) for name, array in arrays.items()}


def _overlap(one: Range, other: Range) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _anchors(remark: Remark) -> tuple[Range, ...]:
    """The ranges that decide which sentences hold a remark. Opinion words outside `place` (a heading) do not count."""
    inside = tuple(mark for mark in remark.terms + remark.phrases if remark.place[0] <= mark[0] < remark.place[1])
    return (inside or (remark.place,)) + remark.terms


class _Pairs:
    """Collects a batch's pairs of a sentence and an aspect, with their answers."""

    def __init__(self, targets: TokenTargets) -> None:
        self.targets, self.no_verdict = targets, [0.0] * len(targets.labels)
        self.unknown = np.full(targets.shape[1], UNKNOWN, np.float32)
        self.all_marks = [targets.words_of(row, text.remarks) for row, text in enumerate(targets.texts)]
        self.aspects: dict[Aspect, int] = {}
        self.pairs: list[tuple[int, int, int]] = []
        self.spans: list[Range] = []
        self.relevance: list[np.ndarray] = []
        self.mentions: list[float] = []
        self.verdicts: list[Sequence[float]] = []

    def _sentences(self, row: int) -> list[tuple[Range, Range]]:
        """The characters and the tokens of each sentence of a passage."""
        passages = self.targets.passages
        own = slice(passages.first_sentence[row], passages.first_sentence[row] + passages.sentence_count[row])
        both = zip(passages.sentences.bounds[own].tolist(), passages.sentences.tokens[own].tolist(), strict=True)
        return [(characters, tokens) for characters, tokens in both if tokens[1] > tokens[0]]

    def ask(self, row: int, question: Question) -> None:
        if question.span:
            tokens, verdict = self.targets.tokens(row, question.span), self._verdict(question.remarks)
            if tokens.stop:
                self._add(row, question, [(tokens.start, tokens.stop)], UNKNOWN, verdict, self.unknown)
        elif question.scores:
            self._ask_scored(row, question)
        else:
            self._ask_marked(row, question)

    def _ask_scored(self, row: int, question: Question) -> None:
        for characters, tokens in self._sentences(row):
            if score := next((score for score in question.scores if _overlap(score.sentence, characters)), None):
                self._add(row, question, [tokens], score.mention, score.verdict, self.unknown)
            elif question.everywhere:
                self._add(row, question, [tokens], 0, self.no_verdict, self.unknown)

    def _ask_marked(self, row: int, question: Question) -> None:
        text, remarks, sentences = self.targets.texts[row], question.remarks, self._sentences(row)
        # The words of the other remarks are irrelevant to the aspect, if it is known that they are not about it.
        others_known = question.everywhere or text.complete or not remarks
        relevance = np.where(self.all_marks[row] & others_known, np.float32(0), self.unknown)
        if remarks:
            relevance[self.targets.words_of(row, remarks)] = 1

        if anywhere := [remark for remark in remarks if remark.place == (0, len(text.text)) and not text.complete]:
            if sentences[0][0][0] == 0 and sentences[-1][0][1] >= len(text.text.rstrip()):  # the text is one passage
                # The label applies to the whole text, so all its sentences form one question.
                self._add(row, question, [tokens for _, tokens in sentences], 1, self._verdict(anywhere), relevance)
            return
        for characters, (low, high) in sentences:
            here = [remark for remark in remarks if any(_overlap(anchor, characters) for anchor in _anchors(remark))]
            if here:
                self._add(row, question, [(low, high)], 1, self._verdict(here), relevance)
            elif question.everywhere and not any(_overlap(remark.place, characters) for remark in remarks):
                own = self.unknown.copy()
                own[low:high] = relevance[low:high]
                self._add(row, question, [(low, high)], 0, self.no_verdict, own)

    def _verdict(self, remarks: Sequence[Remark]) -> list[float]:
        return label_shares(remarks, self.targets.labels)

    def _add(
        self,
        row: int,
        question: Question,
        spans: list[Range],
        mention: float,
        verdict: Sequence[float],
        relevance: np.ndarray,
    ) -> None:
        for span in spans:
            self.pairs.append((row, self.aspects.setdefault(question.aspect, len(self.aspects)), len(self.mentions)))
            self.spans.append(span)
            self.relevance.append(relevance)
        self.mentions.append(mention)
        self.verdicts.append(verdict)

    def arrays(self) -> dict[str, np.ndarray]:
        pairs, labels = np.array(self.pairs), np.array(self.verdicts, np.float32)
        return {
            "pairs": pairs,
            "spans": np.array(self.spans),
            "judged": np.flatnonzero(labels[pairs[:, 2]].any(1)),
            "labels": labels,
            "mention_labels": np.array(self.mentions, np.float32),
            "relevance_labels": np.stack(self.relevance),
        }
