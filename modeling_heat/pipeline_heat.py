"""The one path from texts to results, whatever runs the network."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import Pipeline

from .batching import Questions, list_questions, make_batches, ranges
from .checkpoint import RUN_FILE, replacing_folder
from .configuration_heat import TASK
from .errors import HeatError, InputTypeError
from .passages import Passages, encode_passages
from .questions import Asked, read_aspects, read_item
from .spans import decode_spans, find_words

Result = dict[str, Any]

_CHUNK_TEXTS, _CHUNK_CHARACTERS, _FIRST_STREAMED_CHUNK = 2048, 400_000, 16
_OPTIONS = ("aspects", "mention_threshold", "batch_size")


class Chunk(NamedTuple):
    texts: list[str]
    asked: list[Asked]
    passages: Passages
    questions: Questions


class Judged(NamedTuple):
    """The J pairs of a passage and a question that got a verdict."""

    question: np.ndarray  # (J,)
    passage: np.ndarray  # (J,)
    mention: np.ndarray  # (J,)
    probabilities: np.ndarray  # (J, K)
    terms: np.ndarray  # the scores of each pair's tokens, end to end
    evidence: np.ndarray  # likewise


class AspectSentimentPipeline(Pipeline):
    """Sentiment for each aspect of a text, with the words behind it: `pipeline("aspect-sentiment")`."""

    _load_tokenizer: Any = True
    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False  # type: ignore[assignment]
    _pipeline_calls_generate = False

    model: Any
    tokenizer: Any

    def __init__(self, model: Any, tokenizer: Any = None, **kwargs: Any) -> None:
        if getattr(model.config, "model_type", None) != "heat" or not hasattr(tokenizer, "encode_aspects"):
            raise HeatError(f"The {TASK} pipeline needs a HEAT model with its HeatTokenizer. Pass a HEAT checkpoint.")
        kwargs.pop("local_files_only", None)  # `pipeline` has used it, and passes it on as well
        super().__init__(model, tokenizer, **{"task": TASK, **kwargs})

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if unknown := sorted(set(options) - set(_OPTIONS)):
            raise InputTypeError(f"Unknown option {unknown[0]!r}. The pipeline takes {', '.join(_OPTIONS)}.")
        options = {name: value for name, value in options.items() if value is not None}
        threshold, rows = options.get("mention_threshold", 0), options.get("batch_size", 1)
        if not (isinstance(threshold, Real) and 0 <= float(threshold) <= 1):
            raise HeatError(f"mention_threshold is {threshold!r}; expected a number from 0 to 1.")
        if threshold and not self.model.config.detects_mentions:
            raise HeatError("This model was trained without mention detection. Leave out mention_threshold.")
        if not isinstance(rows, Integral) or int(rows) < 1:
            raise HeatError(f"batch_size is {rows!r}; expected a whole number, 1 or more.")
        return ({"asked": read_aspects(options.pop("aspects"))} if "aspects" in options else {}), options, {}

    def __call__(self, inputs: Any, aspects: Any = None, **options: Any) -> Any:  # type: ignore[override]
        """Judge one text, or many.

        Args:
            inputs: A text or `{"text": ..., "aspects": [...]}`; or a list, column or iterator of those.
            aspects: Names, or spans as `{"start": 6, "end": 11}`. By default, those of the model's own
                aspects that the text mentions.
            mention_threshold: The `mention_score` from which an aspect gets a label; 0 labels them all.
            batch_size: At most this many passages at a time. By default a token budget decides.

        Returns:
            For one text, a dict per aspect. For many, such a list per text; lazily for an iterator.
        """
        given, forward, _ = self._sanitize_parameters(aspects=aspects, **options)
        own = Asked(self.model.config.aspects, {}, only_mentioned=True)
        asked = {**self._preprocess_params, **given}.get("asked", own)
        forward = {"batch_size": self._batch_size, **self._forward_params, **forward, "known": {}}
        if hasattr(inputs, "columns") or hasattr(inputs, "column_names"):
            raise InputTypeError("The input is a whole table. Pass its text column, such as table['text'].")
        if isinstance(inputs, str | bytes | Mapping) or not (
            isinstance(inputs, Iterable) or hasattr(inputs, "__getitem__")
        ):
            return next(self._run([read_item(inputs, 0, asked)], _CHUNK_TEXTS, forward))
        items = (read_item(item, position, asked) for position, item in enumerate(inputs))
        if isinstance(inputs, Sized):
            return list(self._run(list(items), _CHUNK_TEXTS, forward))
        return self._run(items, _FIRST_STREAMED_CHUNK, forward)

    def _run(self, items: Iterable[tuple[str, Asked]], size: int, forward: dict[str, Any]) -> Iterator[list[Result]]:
        """Work in chunks. A stream's start small, so that its first results come at once."""
        pending, characters = [], 0
        for item in items:
            pending.append(item)
            characters += len(item[0])
            if len(pending) >= size or characters >= _CHUNK_CHARACTERS:
                yield from self.postprocess(self._forward(self.preprocess(pending), **forward))
                pending, characters, size = [], 0, min(2 * size, _CHUNK_TEXTS)
        if pending:
            yield from self.postprocess(self._forward(self.preprocess(pending), **forward))

    def preprocess(self, input_: Sequence[tuple[str, Asked]], **_: Any) -> Chunk:  # type: ignore[override]
        texts, asked = [text for text, _ in input_], [one for _, one in input_]
        return Chunk(texts, asked, encode_passages(texts, self.tokenizer, self.model.config), list_questions(asked))

    def _embed(self, names: list[str], known: dict[tuple[str, ...], Any]) -> Any:
        """The aspects' vectors. `known` carries them from chunk to chunk of one call."""
        if tuple(names) not in known:
            ids = np.array(self.tokenizer.encode_aspects(names), np.int64)
            if ids.ndim == 2:
                ids = ids[:, : max(1, (ids != self.model.config.pad_token_id).sum(1).max())]
            known.clear()
            known[tuple(names)] = self.model.embed_aspects(torch.from_numpy(ids).to(self.device))
        return known[tuple(names)]

    @torch.inference_mode()
    def _forward(self, chunk: Chunk, **options: Any) -> tuple[Chunk, np.ndarray, Judged | None]:  # type: ignore[override]
        """Run the network. Gives each question's best mention score, and the pairs that got a verdict."""
        config, passages, questions = self.model.config, chunk.passages, chunk.questions
        best = np.zeros(len(questions.aspect))
        if not questions.names:
            return chunk, best, None
        aspects = self._embed(questions.names, options["known"])
        threshold = options.get("mention_threshold", config.mention_threshold) if config.detects_mentions else 0
        floor = -math.inf if threshold == 0 else math.inf if threshold == 1 else math.log(threshold / (1 - threshold))
        # On a CPU, an encoder is fastest while a batch's activations stay in cache.
        budget = 16384 if self.device.type != "cpu" else 768 if config.encoder_config is not None else 2048

        parts = []
        for batch in make_batches(passages, questions, config.pad_token_id, budget, options["batch_size"]):
            is_span = questions.is_span[batch.question]
            arrays = (batch.input_ids, batch.mask.astype(np.int64), batch.row, questions.aspect[batch.question])
            arrays += (batch.spans, np.where(is_span, -np.inf, floor).astype(np.float32))  # type: ignore[assignment]
            ids, mask, *pairs = (torch.from_numpy(array).to(self.device) for array in arrays)
            answers = self.model.answer(ids, mask, aspects, *pairs)
            logits, kept, probabilities, terms, evidence = (
                (tensor.float() if tensor.is_floating_point() else tensor).cpu().numpy() for tensor in answers
            )
            mention = np.where(is_span, 1, 1 / (1 + np.exp(-np.clip(logits.astype(np.float64), -60, 60))))
            np.maximum.at(best, batch.question, mention)
            real = batch.mask[batch.row[kept]]
            if is_span.any():  # a span is its own term
                position, (first, last) = np.arange(real.shape[1]), batch.spans[kept].T[:, :, None]
                terms = np.where(is_span[kept, None], (position >= first) & (position < last), terms)
            parts.append(
                (batch.question[kept], batch.passage[kept], mention[kept], probabilities, terms[real], evidence[real])
            )
        return chunk, best, Judged(*map(np.concatenate, zip(*parts, strict=True))) if parts else None

    def postprocess(self, model_outputs: Any, **_: Any) -> list[list[Result]]:
        chunk, best, judged = model_outputs
        mention_scores = best.tolist() if self.model.config.detects_mentions else [None] * len(best)
        verdicts = self._merge(chunk, judged) if judged is not None else {}
        output, question = [], 0
        for text, asked in zip(chunk.texts, chunk.asked, strict=True):
            names, results = asked.names, []
            if asked.spans:
                names = [text[slice(*asked.spans[i])] if i in asked.spans else name for i, name in enumerate(names)]
            for name in names:
                if (result := verdicts.get(question)) is not None:
                    result["aspect"], result["mention_score"] = name, mention_scores[question]
                    results.append(result)
                elif not asked.only_mentioned:
                    results.append(
                        {
                            "aspect": name,
                            "label": None,
                            "score": None,
                            "scores": None,
                            "mention_score": mention_scores[question],
                            "terms": [],
                            "evidence": [],
                            "mentions": [],
                        }
                    )
                question += 1
            output.append(results)
        return output

    def _merge(self, chunk: Chunk, judged: Judged) -> dict[int, Result]:
        """Each judged question's result: its passages' scores averaged, by squared mention score."""
        config, passages, count = self.model.config, chunk.passages, len(judged.question)
        if not count:
            return {}
        words, length = find_words(chunk.texts, passages), passages.length[judged.passage]
        row, token = np.repeat(np.arange(count), length), ranges(passages.first[judged.passage], length)
        term_shares = not config.tags_terms and config.aspect_attention != "bernoulli"
        terms = decode_spans(words, row, token, judged.terms, count, shares=term_shares)
        evidence = decode_spans(words, row, token, judged.evidence, count, shares=True)

        order = np.lexsort((judged.passage, judged.question))
        question, probabilities = judged.question[order], judged.probabilities[order]
        heads = np.flatnonzero(np.append(True, question[1:] != question[:-1]))
        weights = judged.mention[order, None] ** 2
        merged = np.add.reduceat(probabilities * weights, heads) / np.add.reduceat(weights, heads)

        labels = config.labels
        columns = (*passages.bounds[judged.passage[order]].T, probabilities.argmax(1), probabilities.max(1))
        mentions = [
            {"start": start, "end": end, "label": labels[label], "score": score}
            for start, end, label, score in zip(*(column.tolist() for column in columns), strict=True)
        ]
        pairs, results = order.tolist(), {}
        groups = (question[heads], heads, np.append(heads[1:], count), merged.argmax(1), merged)
        for index, first, last, label, scores in zip(*(column.tolist() for column in groups), strict=True):
            own_terms, own_evidence = terms[pairs[first]], evidence[pairs[first]]
            for pair in pairs[first + 1 : last]:
                own_terms += terms[pair]
                own_evidence += evidence[pair]
            results[index] = {
                "aspect": None,
                "label": labels[label],
                "score": scores[label],
                "scores": dict(zip(labels, scores)),  # noqa: B905 (a keyword doubles the cost of this line)
                "mention_score": None,
                "terms": own_terms,
                "evidence": own_evidence,
                "mentions": mentions[first:last],
            }
        return results

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        """Write a complete folder, which loads with or without this package. A kill changes nothing."""
        with replacing_folder(save_directory) as folder:
            self.model.save_pretrained(folder, **kwargs)
            self.tokenizer.save_pretrained(folder)
            source = self.model.name_or_path
            if source and (record := Path(source, RUN_FILE)).is_file():  # the data's terms follow the weights
                (folder / RUN_FILE).write_bytes(record.read_bytes())
