"""Turns examples into training batches in which each text appears once, with all the aspects asked of it."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from ..data.examples import Example
from ..data.marked import marked_example
from ..errors import HeatError
from ..inference.arrays import ranges
from ..inference.batching import Batch, make_batch
from ..inference.passages import encode_passages
from ..inference.questions import Asked, list_questions, read_item
from ..inference.settings import ModelSettings
from ..model.configuration_heat import HeatConfig
from ..model.losses.equations import UNKNOWN
from ..model.tokenization_heat import HeatTokenizer
from .token_targets import TokenTargets


class Collator:
    """Turns example numbers into the arguments of `HeatModel.forward`.

    Texts are split into passages as the pipeline splits them, and a label applies to their merged verdict.
    """

    def __init__(self, examples: Sequence[Example], tokenizer: HeatTokenizer, config: HeatConfig) -> None:
        asked, mentions, self.terms = [], [], {}
        targets: list[list[float]] = []
        rows = dict(zip(config.labels, np.eye(len(config.labels)).tolist(), strict=True))
        nothing = [0.0] * len(config.labels)
        for position, example in enumerate(examples):
            absent = example["absent"] if config.detects_mentions else []
            aspects = [opinion["span"] or opinion["aspect"] for opinion in example["opinions"]]
            asked.append(read_item({"text": example["text"], "aspects": aspects + absent}, position, Asked([], {}))[1])
            for opinion in example["opinions"]:
                if opinion["label"] is not None and opinion["label"] not in rows:
                    raise HeatError(f"Unknown label {opinion['label']!r} in {example['id']}. Use {', '.join(rows)}.")
                if opinion["terms"] is not None:
                    self.terms[len(targets)] = opinion["terms"]
                targets.append(opinion["scores"] or rows.get(opinion["label"] or "", nothing))
                mentions.append(UNKNOWN if opinion["span"] else 1)
            targets += [nothing] * len(absent)
            mentions += [0] * len(absent)

        self.pad_token_id, self.has_terms = config.pad_token_id, any(self.terms.values())
        self.reads_context, self.labels = config.reads_context, config.labels
        has_phrases = any(opinion["evidence"] for example in examples for opinion in example["opinions"])
        self.marked = list(map(marked_example, examples)) if config.extracts_opinions and has_phrases else None
        self.targets, self.mentions = np.array(targets, np.float32), np.array(mentions)
        self.questions = list_questions(asked)
        self.aspect_ids = np.array(tokenizer.name_encoder()(self.questions.aspects))
        texts, settings = [example["text"] for example in examples], ModelSettings.of(vars(config))
        self.passages = encode_passages(texts, tokenizer.plain_backend(), settings)
        self.passage_count = np.bincount(self.passages.owner, minlength=len(examples))
        self.first_passage = np.cumsum(self.passage_count) - self.passage_count
        self.lengths = np.zeros(len(examples), np.int64)  # of each example's longest passage
        np.maximum.at(self.lengths, self.passages.owner, self.passages.length)
        self.usable: list[int] = np.flatnonzero((self.passage_count > 0) & (self.questions.counts > 0)).tolist()

    def __call__(self, examples: Sequence[int]) -> dict[str, torch.Tensor]:
        return self.collate(self.lay_out(self.passages_of(examples)))

    def passages_of(self, examples: Sequence[int]) -> np.ndarray:
        return ranges(self.first_passage[list(examples)], self.passage_count[list(examples)])

    def lay_out(self, passages: np.ndarray) -> Batch:
        return make_batch(self.passages, passages, self.questions, self.pad_token_id)

    def collate(self, batch: Batch) -> dict[str, torch.Tensor]:
        questions, question = np.unique(batch.question, return_inverse=True)
        aspects, aspect = np.unique(self.questions.aspect[batch.question], return_inverse=True)

        terms = np.full((len(batch.row), batch.mask.shape[1]), UNKNOWN)
        if self.has_terms:  # otherwise "no term" would be the only target, and an adapted model would stop finding any
            terms[self.mentions[batch.question] == 0] = 0
        for pair in np.flatnonzero(self.mentions[batch.question] == 1).tolist():
            if (spans := self.terms.get(batch.question[pair])) is not None:
                terms[pair] = 0
                for span in spans:
                    passage = batch.passages[batch.row[pair]]
                    terms[pair, slice(*self.passages.token_range(passage, span["start"], span["end"]))] = 1
        if self.reads_context:  # a pair is trained only on the terms in its own sentence
            position = np.arange(terms.shape[1])
            terms[(position < batch.spans[:, :1]) | (position >= batch.spans[:, 1:])] = UNKNOWN
        arrays = {
            "input_ids": batch.input_ids,
            "attention_mask": batch.mask.astype(np.int64),
            "aspect_ids": self.aspect_ids[aspects],
            "pairs": np.stack([batch.row, aspect, question], 1),
            "spans": batch.spans,
            "judged": np.flatnonzero(self.targets[batch.question].any(1)),
            "labels": self.targets[questions],
            "mention_labels": self.mentions[questions],
            "term_labels": terms,
        }
        return {name: torch.from_numpy(array) for name, array in (arrays | self._opinion_targets(batch)).items()}

    def _opinion_targets(self, batch: Batch) -> dict[str, np.ndarray]:
        """For the opinion tagger, if the model has one and the examples mark opinion words."""
        if self.marked is None:
            return {}
        owners = self.passages.owner[batch.passages]
        texts = [self.marked[owner] for owner in owners]
        targets = TokenTargets(self.passages, batch.passages.tolist(), texts, self.labels)
        relevance = np.full((len(batch.row), batch.mask.shape[1]), UNKNOWN, np.float32)
        for pair, (row, question) in enumerate(zip(batch.row.tolist(), batch.question.tolist(), strict=True)):
            if self.mentions[question] != UNKNOWN and not texts[row].unmarked:
                position = question - self.questions.first[owners[row]]  # absent aspects follow the remarks
                relevance[pair, targets.words_of(row, texts[row].remarks)] = 0
                relevance[pair, targets.words_of(row, texts[row].remarks[position : position + 1])] = 1
        return {**targets.opinions(), "relevance_labels": relevance}


def unpadded(aspect_ids: torch.Tensor, pad_token_id: int) -> torch.Tensor:
    """Names (N, L) without the padding that all share, as in `HeatModel.forward`. Table rows (N,) are unchanged."""
    if aspect_ids.dim() == 1:
        return aspect_ids
    return aspect_ids[:, : max(1, int((aspect_ids != pad_token_id).sum(1).max()))]


class SimilarLengthSampler(torch.utils.data.Sampler[int]):
    """Shuffled batches of texts of similar length. The order depends on seed and epoch alone, so a run resumes."""

    POOL = 16  # batches that are sorted together

    def __init__(self, lengths: np.ndarray, batch_size: int, seed: int) -> None:
        self.lengths, self.batch_size, self.seed, self.epoch = lengths, batch_size, seed, 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return len(self.lengths)

    def __iter__(self) -> Iterator[int]:
        random = np.random.default_rng([self.seed, self.epoch])
        order = random.permutation(len(self))
        pool = np.arange(len(self)) // (self.POOL * self.batch_size)
        order = order[np.lexsort((self.lengths[order], pool))]
        whole = len(self) - len(self) % self.batch_size
        batches = random.permutation(order[:whole].reshape(-1, self.batch_size))
        return iter([*batches.flatten().tolist(), *order[whole:].tolist()])
