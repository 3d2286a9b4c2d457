"""Runs texts through any backend and builds their results. It needs only numpy and tokenizers."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from itertools import pairwise
from numbers import Integral
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from tokenizers import Tokenizer

from ..errors import HeatError, InputTypeError
from .arrays import ranges
from .backend import Backend, Inputs, Outputs
from .batching import Batch, make_batches
from .names import SPAN, Aspect, NameEncoder
from .opinions import Marks
from .passages import encode_passages
from .questions import Asked, list_questions, read_aspects, read_item
from .results import FullReading, Reading, Statement
from .settings import ModelSettings
from .spans import Words, find_words
from .statements import decode_statements
from .verdicts import Chunk, Judged, gather_readings

OPTIONS = ("aspects", "mention_threshold", "batch_size", "num_workers")
_CHUNK_TEXTS, _CHUNK_CHARACTERS, _FIRST_STREAMED_CHUNK = 2048, 400_000, 16
# Tokens in a batch. On a CPU, an encoder is fastest while a batch's activations stay in cache.
_GPU_TOKENS, _CPU_TOKENS, _CPU_ENCODER_TOKENS = 16384, 2048, 384
_STATEMENT_OUTPUTS = ("statement_tags", "token_vectors")


class SentenceScores(NamedTuple):
    owner: np.ndarray  # (sentences,) index of the text
    bounds: np.ndarray  # (sentences, 2) characters of that text
    scores: np.ndarray  # (sentences, aspects) probability that the sentence mentions the aspect


class BasePredictor:
    """Sentiment for each aspect of a text, and its opinions, from a backend that is already loaded."""

    def __init__(self, settings: ModelSettings, names: NameEncoder, backend: Backend) -> None:
        self.settings, self.names, self.backend = settings, names, backend

    @property
    def tokenizer(self) -> Tokenizer:
        return self.names.tokenizer

    def __call__(self, inputs: Any, aspects: Any = None, **options: Any) -> Any:
        """Judge one text, or many.

        Args:
            inputs: A text or `{"text": ..., "aspects": [...], "heading": ...}`; or a list, column or iterator of those.
            aspects: Names, `{"name": "fit", "hints": ["size"]}`, or spans as `{"start": 6, "end": 11}`.
                By default, those of the model's own aspects that the text mentions.
            mention_threshold: An aspect gets a label if its `mention_score` reaches this; 0 labels them all.
            batch_size: At most this many passages at a time. By default a token budget decides.
            num_workers: Accepted like any pipeline's, and ignored: tokenizing is already parallel.

        Returns:
            For one text, a `Result` per aspect. For many, such a list per text; lazily for an iterator.
        """
        return self._each(inputs, aspects, options, attrgetter("results"))

    def extract(self, inputs: Any, **options: Any) -> Any:
        """Every `Opinion` in one text, or in each of many, with no aspect named."""
        if not self.settings.extracts_opinions:
            raise HeatError("This model cannot extract opinions. Use the starter, or a model adapted from it.")
        if asked := sorted({"aspects", "mention_threshold"} & set(options)):
            raise InputTypeError(f"extract finds all opinions, and takes no {asked[0]}. Leave that argument out.")
        return self._each(inputs, [], options, attrgetter("opinions"))

    def read(self, inputs: Any, aspects: Any = None, **options: Any) -> Any:
        """Verdicts and opinions in one pass, as a `Reading` for each text."""
        return self._each(inputs, aspects, options, lambda reading: Reading(reading.results, reading.opinions))

    def statements(self, inputs: Any, **options: Any) -> Any:
        """The problems, requests and praise in one text, or in each of many, as a list of `Statement`."""
        if asked := sorted({"aspects", "mention_threshold"} & set(options)):
            raise InputTypeError(f"statements finds all statements, and takes no {asked[0]}. Leave that argument out.")
        return self._each(inputs, [], options, attrgetter("statements"), with_statements=True)

    def read_fully(self, inputs: Any, aspects: Any = None, **options: Any) -> Any:
        """Verdicts, opinions, statements and the statements' vectors in one pass, as a `FullReading` for each text."""
        return self._each(inputs, aspects, options, lambda reading: reading, with_statements=True)

    def sentence_scores(self, inputs: list[Any], aspects: list[Aspect]) -> SentenceScores:
        """Each sentence's mention scores, with no verdicts. This is cheap enough for `discover`'s many aspects."""
        call, asked = Call(self, 1, None), Asked(aspects, {})
        chunk = call.chunk([read_item(item, position, asked) for position, item in enumerate(inputs)])
        sentences = chunk.passages.sentences
        scores = np.zeros((len(sentences.passage), len(aspects)), np.float32)
        for batch, _, mention in call.answers(chunk):
            scores[batch.sentence, batch.question % len(aspects)] = mention
        return SentenceScores(chunk.passages.owner[sentences.passage], sentences.bounds, scores)

    def check_options(self, options: Mapping[str, Any]) -> None:
        if unknown := sorted(set(options) - set(OPTIONS)):
            raise InputTypeError(f"Unknown option {unknown[0]!r}. The options are {', '.join(OPTIONS)}.")
        if (threshold := options.get("mention_threshold")) is not None:
            if not (isinstance(threshold, int | float | np.integer | np.floating) and 0 <= threshold <= 1):
                raise HeatError(f"mention_threshold is {threshold!r}; expected a number from 0 to 1.")
            if threshold and not self.settings.detects_mentions:
                raise HeatError("This model was trained without mention detection. Leave out mention_threshold.")
        for name, least in (("batch_size", 1), ("num_workers", 0)):
            if (value := options.get(name)) is not None and not (isinstance(value, Integral) and int(value) >= least):
                raise HeatError(f"{name} is {value!r}; expected a whole number, {least} or more.")

    def _each(
        self,
        inputs: Any,
        aspects: Any,
        options: dict[str, Any],
        part: Callable[[FullReading], Any],
        with_statements: bool = False,
    ) -> Any:
        """Read each input and return `part` of its reading: one value, a list or an iterator, to match `inputs`."""
        if with_statements and not self.settings.statement_size:
            raise HeatError("This model cannot read statements. Use the starter, or a model adapted from it.")
        self.check_options(options)
        if aspects is None:
            asked = Asked([Aspect(name) for name in self.settings.aspects], {}, only_mentioned=True)
        else:
            asked = read_aspects(aspects)
        call = Call(self, options.get("mention_threshold"), options.get("batch_size"), with_statements)
        if hasattr(inputs, "columns") or hasattr(inputs, "column_names"):
            raise InputTypeError("The input is a whole table. Pass its text column, such as table['text'].")
        is_many = isinstance(inputs, Iterable) or hasattr(inputs, "__getitem__")
        if isinstance(inputs, str | bytes | Mapping) or not is_many:
            return part(next(call.run([read_item(inputs, 0, asked)], _CHUNK_TEXTS)))
        items = (read_item(item, position, asked) for position, item in enumerate(inputs))
        if isinstance(inputs, Sized):
            return list(map(part, call.run(list(items), _CHUNK_TEXTS)))
        return (part(reading) for reading in call.run(items, _FIRST_STREAMED_CHUNK))


class Call:
    """One call of the predictor. It reads the texts in chunks, and embeds the aspects once."""

    def __init__(
        self, predictor: BasePredictor, threshold: float | None, max_rows: int | None, with_statements: bool = False
    ) -> None:
        self.settings, self.names, self.backend = predictor.settings, predictor.names, predictor.backend
        threshold = self.settings.mention_threshold if threshold is None else threshold
        self.floor = _logit(threshold if self.settings.detects_mentions else 0)
        self.max_rows, self.with_statements = max_rows, with_statements
        self.embedded: tuple[list[Aspect], Any] | None = None

    def run(self, items: Iterable[tuple[str, Asked]], size: int) -> Iterator[FullReading]:
        """Read chunks of `size` texts, doubling it each time. A small `size` gives an iterator's first results soon."""
        pending, characters = [], 0
        for item in items:
            pending.append(item)
            characters += len(item[0])
            if len(pending) >= size or characters >= _CHUNK_CHARACTERS:
                yield from self.read(pending)
                pending, characters, size = [], 0, min(2 * size, _CHUNK_TEXTS)
        if pending:
            yield from self.read(pending)

    def _embed(self, aspects: list[Aspect]) -> Any:
        if self.embedded is None or self.embedded[0] != aspects:
            ids = np.array(self.names(aspects), np.int64)
            if ids.ndim == 2:
                ids = ids[:, : max(1, (ids != self.settings.pad_token_id).sum(1).max())]
            self.embedded = aspects, self.backend.embed_aspects(ids)
        return self.embedded[1]

    def chunk(self, items: list[tuple[str, Asked]]) -> Chunk:
        texts, asked = [text for text, _ in items], [asked for _, asked in items]
        passages = encode_passages(texts, self.names.tokenizer, self.settings, [each.heading for each in asked])
        return Chunk(texts, asked, passages, list_questions(asked))

    def answers(self, chunk: Chunk) -> Iterator[tuple[Batch, Outputs, np.ndarray]]:
        """Each batch, the network's outputs for it, and each of its pairs' mention score."""
        settings, questions = self.settings, chunk.questions
        if not (questions.aspects or settings.extracts_opinions):
            return
        aspects = self._embed(questions.aspects or [Aspect(SPAN)])
        cpu_budget = _CPU_ENCODER_TOKENS if settings.has_encoder else _CPU_TOKENS
        budget = cpu_budget if self.backend.on_cpu else _GPU_TOKENS
        # Padding changes the order of float sums, and int8 rounding can turn that tiny difference into a new verdict.
        padded = self.backend.name != "int8"
        for batch in make_batches(chunk.passages, questions, settings.pad_token_id, budget, self.max_rows, padded):
            if len(batch.row) or settings.extracts_opinions:
                is_span, aspect = questions.is_span[batch.question], questions.aspect[batch.question]
                floor = np.where(is_span, -np.inf, self.floor).astype(np.float32)
                inputs = Inputs(batch.input_ids, batch.mask.astype(np.int64), batch.row, aspect, batch.spans, floor)
                outputs = self.backend.answer(inputs, aspects)
                _refuse_nan(outputs)
                logits = np.clip(outputs.mention_logits.astype(np.float64), -60, 60)
                yield batch, outputs, np.where(is_span, 1, 1 / (1 + np.exp(-logits)))

    def read(self, items: list[tuple[str, Asked]]) -> Iterator[FullReading]:
        chunk = self.chunk(items)
        passages, best, parts = chunk.passages, np.zeros(len(chunk.questions.aspect)), []
        wanted = Marks._fields * self.settings.extracts_opinions + _STATEMENT_OUTPUTS * self.with_statements
        by_token: dict[str, np.ndarray] = {}  # each wanted output, for all the passages' tokens end to end
        for batch, outputs, mention in self.answers(chunk):
            np.maximum.at(best, batch.question, mention)
            parts.append(_judged(batch, outputs, mention, chunk.questions.is_span[batch.question]))
            tokens = ranges(passages.first[batch.passages], passages.length[batch.passages])
            for name in wanted:
                found = getattr(outputs, name)
                if name not in by_token:
                    by_token[name] = np.empty((len(passages.ids), found.shape[2]), np.float32)
                by_token[name][tokens] = found[batch.mask]
        judged = Judged(*map(np.concatenate, zip(*parts, strict=True))) if parts else None
        words = find_words(chunk.texts, passages, splits_glued=bool(self.settings.statement_size))
        marks = Marks(*(by_token[name] for name in Marks._fields)) if by_token else None
        readings = gather_readings(chunk, words, best, judged, marks, self.settings)
        for reading, statements in zip(readings, self._statements(chunk, words, by_token), strict=True):
            yield FullReading(*reading, *statements)

    def _statements(
        self, chunk: Chunk, words: Words, by_token: dict[str, np.ndarray]
    ) -> list[tuple[list[Statement], np.ndarray]]:
        """Each text's statements and their vectors."""
        if not (self.with_statements and by_token):
            no_vectors = np.empty((0, self.settings.statement_size), np.float32)
            return [([], no_vectors) for _ in chunk.texts]
        found = decode_statements(words, chunk.passages, *(by_token[name] for name in _STATEMENT_OUTPUTS))
        bounds = np.searchsorted(found.owner, np.arange(len(chunk.texts) + 1)).tolist()
        return [(found.statements[low:high], found.vectors[low:high]) for low, high in pairwise(bounds)]


def _logit(probability: float) -> float:
    if probability in (0, 1):
        return math.inf if probability else -math.inf
    return math.log(probability / (1 - probability))


def _refuse_nan(outputs: Outputs) -> None:
    if any(
        np.isnan(part).any()
        for part in (outputs.mention_logits, outputs.probabilities, outputs.tags)
        if part is not None
    ):
        raise HeatError(
            "The model gave NaN for a score. Its weights are damaged, or overflow in half precision: run it in float32."
        )


def _judged(batch: Batch, outputs: Outputs, mention: np.ndarray, is_span: np.ndarray) -> Judged:
    kept, terms = outputs.kept, outputs.term_scores
    real, spans = batch.mask[batch.row[kept]], batch.spans[kept]
    position = np.arange(real.shape[1])
    inside = (position >= spans[:, :1]) & (position < spans[:, 1:])
    terms = np.where(is_span[kept, None], np.float32(1), terms) * inside  # a span is its own term
    relevance = np.empty(0, np.float32) if outputs.relevance is None else outputs.relevance[real]
    return Judged(
        batch.question[kept],
        batch.sentence[kept],
        spans,
        mention[kept],
        outputs.probabilities,
        terms[real],
        outputs.evidence_scores[real],
        relevance,
    )
