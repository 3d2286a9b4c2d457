"""What a model already knows, as training targets, so that adapting does not wear it away.

Shape letters are those of `modeling_heat.py`; M counts the other names that can be rehearsed.
"""

import copy
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from ..data.examples import Example
from ..hub.pipeline_heat import AspectSentimentPipeline
from ..inference.backend import IN_OPINION, IN_TERM
from ..inference.names import aspect_key
from ..model.configuration_heat import HeatConfig
from ..model.losses.equations import UNKNOWN
from ..model.modeling_heat import HeatModel
from ..model.states import Aspects, Located, Pairs, Stated, Texts
from .collator import unpadded
from .feedback import is_one_sided, label_counts

Inputs = dict[str, Tensor]  # the arguments of `HeatModel.forward`

_SEARCHED_TEXTS, _SEARCHED_CHARACTERS = 500, 2000  # in which other names are sought
_MAX_FOUND_NAMES, _MAX_NAME_CHARACTERS = 300, 24
_CANDIDATES, _LIKELY_NAMES, _RANDOM_NAMES = 48, 8, 4  # of a step
_MAX_SENTENCES = 64  # of a step
_MENTION_WEIGHT, _VERDICT_WEIGHT, _ANCHOR_WEIGHT = 2.0, 0.1, 0.4
_RAREST = 0.1  # a label below this share of the commonest is taken to be missing from the file, not from the world


def label_shift(counts: Counter[str], labels: Sequence[str]) -> Tensor:
    """Added to the logits in training alone (K,), this explains a lack of some labels, so that the weights need not.

    It is logit adjustment: in full for one-sided labels, and otherwise only for those that are nearly missing.
    """
    shares = torch.tensor([counts[label] + 0.5 for label in labels])
    shares = shares / shares.max()
    return (shares if is_one_sided(counts) else shares / _RAREST).log().clamp_max(0)


def other_names(base: AspectSentimentPipeline, examples: Sequence[Example], config: HeatConfig) -> list[str]:
    """Both models' own aspects and the things spoken of in these texts, but for those that the labels teach."""
    if config.aspect_encoding == "table" or not config.detects_mentions:
        return []
    found: Counter[str] = Counter()
    if config.extracts_opinions:
        spread = examples[:: -(-len(examples) // _SEARCHED_TEXTS)]
        for opinions in base.extract([example["text"][:_SEARCHED_CHARACTERS] for example in spread]):
            found.update(aspect_key(span["text"]) for opinion in opinions if (span := opinion["term"]))
    commonest = [name for name, _ in found.most_common(_MAX_FOUND_NAMES) if len(name.encode()) <= _MAX_NAME_CHARACTERS]
    taught = {opinion["aspect"] for example in examples for opinion in example["opinions"] if not opinion["span"]}
    taught.update(*(example["absent"] for example in examples))
    taught.update(*(hints for name, hints in (config.aspect_hints or {}).items() if name in taught))
    names = {*base.model.config.aspects, *config.aspects, *commonest}
    return sorted(set(map(aspect_key, names)) - {"", *map(aspect_key, taught)})


class _Answers(NamedTuple):
    """The base's answers on other names, in the sentences of a batch."""

    name_ids: Tensor  # (N, L)
    pairs: Pairs
    spans: Tensor  # (P, 2)
    mentions: Tensor  # (P,)
    logits: Tensor  # (P, K)
    relevance_logits: Tensor | None  # (P, T)


class Rehearsal:
    """The loss of a model that is being adapted: the labels', and its distance from its base on the same texts.

    The base supplies what the labels leave unsaid: whether other names are mentioned and with what verdict, and each
    token's part in an opinion. It also supplies the statements and their vectors.
    """

    def __init__(self, base: AspectSentimentPipeline, model: HeatModel, examples: Sequence[Example]) -> None:
        self.model, labels, device = model, model.config.labels, base.model.device
        self.base = copy.deepcopy(model).to(device).eval()  # as yet the base, but with the model's labels and aspects
        counts = label_counts(examples)
        self.keeps_labels = set(labels) <= set(base.model.config.labels)
        self.one_sided = self.keeps_labels and is_one_sided(counts)
        self.shift = (label_shift(counts, labels) * self.keeps_labels).to(device)

        names = other_names(base, examples, model.config)
        self.name_ids = self.names = None  # (M, L), and their vectors in the base
        if names:
            self.name_ids = torch.tensor(base.tokenizer.encode_aspects(names), device=device)
            self.names = self._embed(self.name_ids)

    @torch.no_grad()
    def _embed(self, name_ids: Tensor) -> Aspects:
        return self.base.embed_aspects(unpadded(name_ids, self.base.config.pad_token_id))

    def loss(self, forward: Callable[..., Any], inputs: Inputs) -> Tensor:
        """`forward` is the model, as the Trainer has wrapped it."""
        labelled = len(inputs["judged"])
        inputs, verdicts, answers = self._with_targets(inputs)
        with self.model.classifier.register_forward_hook(lambda module, given, logits: logits + self.shift):
            output = forward(**inputs)
        loss, logits = output.loss, output.logits - self.shift
        if self.one_sided:  # or each step would make the one label a little likelier, however sure it already is
            loss = loss + _ANCHOR_WEIGHT * _distance(logits[:labelled], verdicts, torch.ones_like(verdicts[:, 0]))
        if answers is not None:
            mention_logits = output.mention_logits[labelled:]
            loss = loss + _MENTION_WEIGHT * F.binary_cross_entropy_with_logits(mention_logits, answers.mentions)
            if self.keeps_labels:
                weight = _ANCHOR_WEIGHT if self.one_sided else _VERDICT_WEIGHT
                loss = loss + weight * _distance(logits[labelled:], answers.logits, answers.mentions)
        return loss

    @torch.no_grad()
    def _with_targets(self, inputs: Inputs) -> tuple[Inputs, Tensor, _Answers | None]:
        """The batch with all that the base adds to it; the base's logits (J, K) for the labelled pairs; its others."""
        texts = self.base.encode(inputs["input_ids"], inputs["attention_mask"])
        aspects, judged = self._embed(inputs["aspect_ids"]), inputs["judged"]
        with torch.autocast(texts.mask.device.type, enabled=False):
            text, aspect, _ = inputs["pairs"].unbind(1)
            located = self.base.locate(texts, aspects, Pairs(text, aspect), inputs["spans"])
            verdicts = self.base.judge(texts, aspects, Pairs(text, aspect).select(judged), located.attention[judged])
            if texts.tagged is not None:
                inputs = _with_gaps_filled(inputs, self._opinion_targets(texts, located, inputs))
            if texts.stated is not None:
                inputs = inputs | _statement_targets(texts.stated, texts.mask, inputs)
            if self.names is None:
                return inputs, verdicts.logits, None
            answers = self._ask_others(texts, inputs)
        return _joined(inputs, answers, texts), verdicts.logits, answers

    def _ask_others(self, texts: Texts, inputs: Inputs) -> _Answers:
        """Of some names drawn at random, those that the batch speaks of most, and a few more."""
        assert self.names is not None and self.name_ids is not None
        device = texts.mask.device
        sentences = torch.cat([inputs["pairs"][:, :1], inputs["spans"]], 1).unique(dim=0)
        text, spans = sentences[torch.randperm(len(sentences))[:_MAX_SENTENCES].to(device)].split([1, 2], 1)

        def locate(names: Tensor) -> tuple[Aspects, Pairs, Tensor, Located]:
            aspects = Aspects(*(part[names] for part in self.names or ()))
            pairs = Pairs(
                text[:, 0].repeat_interleave(len(names)), torch.arange(len(names)).to(device).repeat(len(text))
            )
            ranges = spans.repeat_interleave(len(names), 0)
            return aspects, pairs, ranges, self.base.locate(texts, aspects, pairs, ranges)

        drawn = torch.randperm(len(self.name_ids))[:_CANDIDATES].to(device)
        *_, located = locate(drawn)
        likeliest = located.mention_logits.view(len(text), -1).amax(0).argsort(descending=True)[:_LIKELY_NAMES]
        names = torch.cat([drawn[likeliest], drawn[:_RANDOM_NAMES]]).unique()
        aspects, pairs, ranges, located = locate(names)
        logits = self.base.judge(texts, aspects, pairs, located.attention).logits
        mentions = (located.mention_logits * self.base.mention_scale).sigmoid()
        return _Answers(self.name_ids[names], pairs, ranges, mentions, logits, located.relevance_logits)

    def _opinion_targets(self, texts: Texts, located: Located, inputs: Inputs) -> Inputs:
        """The base's opinions, under the aspects that the labels allow."""
        assert texts.tagged is not None
        text, _, question = inputs["pairs"].unbind(1)
        relevance = _relevance(texts, text, inputs["spans"], located.relevance_logits)
        mentioned = inputs["mention_labels"][question]
        strongest = torch.full((len(inputs["labels"]),), -torch.inf, device=text.device)
        found = strongest.scatter_reduce(0, question, located.mention_logits, "amax")[question] > 0
        relevance[mentioned == 0] = relevance[mentioned == 0].clamp_max(0)
        own = relevance.clamp_min(0)
        relevance[(mentioned == UNKNOWN) | ((mentioned == 1) & ~found)] = UNKNOWN  # the base missed it

        if self.keeps_labels:
            polarities = texts.tagged.polarity_logits.softmax(-1)
        else:  # an opinion takes the label of the aspect that it belongs to
            votes = own[..., None] * inputs["labels"][question][:, None]
            polarities = votes.new_zeros(len(texts.mask), *votes.shape[1:]).index_add(0, text, votes)
            polarities = polarities / polarities.sum(-1, keepdim=True).clamp_min(1)
        return {
            "tag_labels": texts.tagged.tag_logits.sigmoid().masked_fill(~texts.mask[..., None], UNKNOWN),
            "polarity_labels": polarities,
            "link_labels": texts.tagged.link_logits().sigmoid(),
            "relevance_labels": relevance,
        }


def _with_gaps_filled(inputs: Inputs, base: Inputs) -> Inputs:
    """The batch with the base's opinion targets, except in the passages whose opinion words the user marked."""
    if "tag_labels" not in inputs:
        return inputs | base
    is_marked = (inputs["tag_labels"][..., IN_OPINION] == 1).any(1)
    for name, targets in base.items():
        rows = is_marked[inputs["pairs"][:, 0]] if name == "relevance_labels" else is_marked
        targets[rows] = inputs[name][rows].to(targets.dtype)
    return inputs | base


def _statement_targets(stated: Stated, mask: Tensor, inputs: Inputs) -> Inputs:
    """The base's statement tags, and its vector for each sentence."""
    sentences = torch.cat([inputs["pairs"][:, :1], inputs["spans"]], 1).unique(dim=0)
    return {
        "statement_labels": stated.probabilities().masked_fill(~mask[..., None], UNKNOWN),
        "statement_spans": sentences,
        "statement_vectors": stated.pooled(sentences),
    }


def _distance(logits: Tensor, wanted: Tensor, weights: Tensor) -> Tensor:
    """A weighted mean over rows (J, K). It compares logits, so that a drift shows even where both are sure."""
    gap = logits - wanted
    each = F.huber_loss(gap, gap.mean(-1, keepdim=True).expand_as(gap), reduction="none").sum(-1)
    return (weights * each).sum() / weights.sum().clamp_min(1)


def _relevance(texts: Texts, text: Tensor, spans: Tensor, logits: Tensor | None) -> Tensor:
    """Targets (P, T) on the terms and opinions of each pair's own sentence."""
    assert texts.tagged is not None and logits is not None
    marked = (texts.tagged.tag_logits[..., [IN_TERM, IN_OPINION]].amax(-1) > 0) & texts.mask
    position = torch.arange(marked.shape[1], device=marked.device)
    known = marked[text] & (position >= spans[:, :1]) & (position < spans[:, 1:])
    return logits.sigmoid().masked_fill(~known, UNKNOWN)


def _joined(inputs: Inputs, answers: _Answers, texts: Texts) -> Inputs:
    """The batch with the other names' pairs after its own. Each is a question that has no label."""
    count, (text, aspect) = len(answers.spans), answers.pairs
    numbers = torch.arange(count, device=text.device)

    def blank(name: str, value: int) -> Tensor:
        return inputs[name].new_full((count, *inputs[name].shape[1:]), value)

    added = {
        "aspect_ids": answers.name_ids,
        "pairs": torch.stack([text, len(inputs["aspect_ids"]) + aspect, len(inputs["labels"]) + numbers], 1),
        "spans": answers.spans,
        "judged": len(inputs["pairs"]) + numbers,
        "labels": blank("labels", 0),
        "mention_labels": blank("mention_labels", UNKNOWN),
        "term_labels": blank("term_labels", UNKNOWN),
    }
    if texts.tagged is not None:
        added["relevance_labels"] = _relevance(texts, text, answers.spans, answers.relevance_logits)
    return inputs | {name: torch.cat([inputs[name], more]) for name, more in added.items()}
