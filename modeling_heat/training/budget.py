"""Keeps each training pass within a limit on tokens, and so on memory, however long the texts are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from ..model.modeling_heat import HeatModel
from ..model.states import Pairs
from .collator import Collator, unpadded


class Tokens(NamedTuple):
    """The token counts that decide a pass's memory, padding included."""

    read: int  # each token once
    searched: int  # each token once for each pair of a sentence and an aspect
    judged: int  # the same, for only the pairs that have a label


_WITH_ENCODER = Tokens(read=3072, searched=1 << 21, judged=1 << 17)
_STATIC = _WITH_ENCODER._replace(read=1 << 15)


class Part(NamedTuple):
    share: float  # of the batch's texts
    passages: np.ndarray


class Budget:
    """Collates a batch if it fits the limits. If not, it returns the example numbers, for `parts` to divide."""

    def __init__(self, collator: Collator, model: HeatModel, batch_size: int) -> None:
        self.collator, passages, questions = collator, collator.passages, collator.questions
        limits = _STATIC if model.config.encoder_config is None else _WITH_ENCODER
        # A user who asks for a large batch is assumed to have memory for one full passage of each of its texts.
        self.limits = np.array(limits) * max(1, batch_size * model.config.max_passage_tokens / limits.read)
        owner = np.repeat(np.arange(len(questions.counts)), questions.counts)
        labelled = np.bincount(owner, collator.targets.any(-1), len(questions.counts))
        pairs = (passages.sentence_count * counts[passages.owner] for counts in (questions.counts, labelled))
        self.rows = np.stack([np.ones(len(passages.owner)), *pairs], 1)  # (R, 3): `Tokens` per token of each passage

    def fits(self, passages: np.ndarray) -> bool:
        return self._fitting(passages) == len(passages)

    def _fitting(self, passages: np.ndarray) -> int:
        """How many of the first passages fit together; one at least."""
        width = np.maximum.accumulate(self.collator.passages.length[passages])
        return max(1, int((self.rows[passages].cumsum(0) * width[:, None] <= self.limits).all(1).sum()))

    def too_long(self) -> list[int]:
        """The examples that do not fit even alone."""
        return [example for example in self.collator.usable if not self.fits(self.collator.passages_of([example]))]

    def __call__(self, examples: Sequence[int]) -> dict[str, torch.Tensor]:
        fits = self.fits(self.collator.passages_of(examples))
        return self.collator(examples) if fits else {"examples": torch.tensor(examples)}

    def parts(self, examples: Sequence[int], model: HeatModel) -> list[Part]:
        """Divide a batch into parts that fit. A text stays in one part, as its label covers all its passages."""
        parts: list[Part] = []
        for example in examples:
            own = self.collator.passages_of([example])
            part = Part(1 / len(examples), own if self.fits(own) else self._most_telling(own, model))
            if parts and self.fits(joined := np.append(parts[-1].passages, part.passages)):
                part = Part(parts.pop().share + part.share, joined)
            parts.append(part)
        return parts

    @torch.no_grad()
    def _most_telling(self, passages: np.ndarray, model: HeatModel) -> np.ndarray:
        """As many passages of one long text as fit, taking each aspect's likeliest mentions in turn.

        The loss depends mostly on those passages. Ties are broken at random, anew at each step.
        """
        count = self.collator.questions.counts[self.collator.passages.owner[passages[0]]]
        first_question = self.collator.questions.first[self.collator.passages.owner[passages[0]]]
        scores, start = np.full((count, len(passages)), -np.inf), 0
        while start < len(passages):
            chosen = passages[start : start + self._fitting(passages[start:])]
            batch = self.collator.lay_out(chosen)
            if len(batch.row):
                inputs = {name: value.to(model.device) for name, value in self.collator.collate(batch).items()}
                texts = model.encode(inputs["input_ids"], inputs["attention_mask"])
                text, aspect, _ = inputs["pairs"].unbind(1)
                aspects = model.embed_aspects(unpadded(inputs["aspect_ids"], self.collator.pad_token_id))
                logits = model.locate(texts, aspects, Pairs(text, aspect), inputs["spans"]).mention_logits
                noisy = logits.float().cpu() + 1e-3 * torch.rand(len(logits))
                np.maximum.at(scores, (batch.question - first_question, start + batch.row), noisy.numpy())
            start += len(chosen)
        turn = np.where(np.isfinite(scores), (-scores).argsort(1).argsort(1), len(passages)).min(0)
        ranked = passages[np.argsort(turn + torch.rand(len(passages)).numpy())]
        return np.sort(ranked[: self._fitting(ranked)])
