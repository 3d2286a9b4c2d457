"""Equation 20 and our additions to it: how a model's outputs and labels make one loss."""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from ...errors import HeatError
from ...inference.backend import IN_OPINION, IN_TERM, IS_GENERAL, STARTS_STATEMENT
from ..states import Located, Stated, Tagged, Texts, Verdicts
from .equations import UNKNOWN, binary_losses, evidence_loss, merge_passages, pool, sentiment_loss

# The weights of the opinion tagger's losses, each summed over a text's tokens. Mention detection has weight 1.
_TAG_WEIGHT, _POLARITY_WEIGHT, _LINK_WEIGHT, _RELEVANCE_WEIGHT = 0.3, 0.2, 0.2, 0.1
_LINK_OUTSIDE_TERMS = 0.05  # the weight of a wrong link to a token outside any term
_ON_OPINION_WEIGHT = 0.2  # of the loss that pulls αs to the aspect's opinion phrases; the verdict's loss has weight 1
# The weights of the statement tagger's losses, each summed over a text's tokens.
_KIND_WEIGHT, _START_WEIGHT, _GENERAL_WEIGHT = 0.2, 0.8, 0.1
_RIVAL_WEIGHT = 0.25  # of telling a statement from its rivals; its distance from its target has weight 1
_TEMPERATURE, _TARGET_TEMPERATURE = 0.07, 0.05


class Targets(NamedTuple):
    """The labels that `HeatModel.forward` was given."""

    labels: Tensor  # (Q, K)
    terms: Tensor | None
    mentions: Tensor | None
    tags: Tensor | None
    polarities: Tensor | None
    links: Tensor | None
    relevance: Tensor | None
    statements: Tensor | None
    statement_spans: Tensor | None
    statement_vectors: Tensor | None
    rival_vectors: Tensor | None


class Objective(NamedTuple):
    """The loss and its settings. A recipe gives them, and the config stores them so that `forward` can return a loss.

    Attributes:
        aspect_loss_weight: λ of equation 20.
        l2_weight: λ' of equation 20.
        sentiment_loss: `paper` (equation 19) or `cross_entropy`.
        lexical_loss_weight: Weight of predicting the verdict from the attended words' context-free vectors.
        evidence_loss_weight: Weight of the loss that pulls the sentiment attention to opinion words.
        vector_loss_weight: Weight of the statement vectors' mean loss, within the aspect loss.
    """

    aspect_loss_weight: float = 0.5
    l2_weight: float = 0.001
    sentiment_loss: str = "paper"
    lexical_loss_weight: float = 0.0
    evidence_loss_weight: float = 0.0
    vector_loss_weight: float = 12.0

    @classmethod
    def of(cls, config: Any) -> "Objective":
        return cls(*(getattr(config, name) for name in cls._fields))

    def check(self) -> None:
        for name, value in self._asdict().items():
            if name == "sentiment_loss":
                holds, expected = value in ("paper", "cross_entropy"), "one of paper, cross_entropy"
            else:
                most = 1000 if name == "vector_loss_weight" else 1
                holds, expected = isinstance(value, int | float) and 0 <= value <= most, f"a number from 0 to {most}"
            if not holds:
                raise HeatError(f"The training setting {name} is {value!r}; expected {expected}.")

    @property
    def needs_word_votes(self) -> bool:
        return bool(self.lexical_loss_weight or self.evidence_loss_weight)

    def loss(
        self,
        model: Any,
        input_ids: Tensor,
        texts: Texts,
        located: Located,
        verdicts: Verdicts,
        pairs: Tensor,
        judged: Tensor,
        targets: Targets,
    ) -> Tensor:
        """Equation 20. θ leaves out the token vectors, which are pretrained."""
        aspect = _aspect_loss(model, texts, located, pairs, targets)
        sentiment = self._sentiment_loss(
            model, input_ids, verdicts, pairs[judged], located.mention_logits[judged], targets
        )
        if texts.tagged is not None and targets.tags is not None:
            aspect = aspect + _opinion_loss(texts.tagged, targets.tags, targets) / len(texts.mask)
            if targets.relevance is not None:
                in_opinion = targets.tags[pairs[judged, 0], :, IN_OPINION].clamp_min(0)
                own = in_opinion * targets.relevance[judged].clamp_min(0)
                sentiment = sentiment + _ON_OPINION_WEIGHT * _attention_loss(verdicts.attention, own)
        if texts.stated is not None:
            aspect = aspect + _statement_loss(texts.stated, targets, self.vector_loss_weight)

        weight = self.aspect_loss_weight if model.hierarchical else 0.0
        loss = weight * aspect + (1 - weight) * sentiment
        if self.l2_weight:
            theta = [value.flatten() for name, value in model.named_parameters() if not name.startswith("tokens.")]
            loss = loss + self.l2_weight * torch.cat(theta).square().sum()
        return loss

    def _sentiment_loss(
        self, model: Any, input_ids: Tensor, verdicts: Verdicts, pairs: Tensor, mention_logits: Tensor, targets: Targets
    ) -> Tensor:
        """Equation 19, after merging the verdicts of each question's sentences."""
        weights, labels = torch.ones_like(mention_logits), targets.labels
        if model.config.detects_mentions:
            weights = mention_logits.detach().sigmoid().square().clamp_min(1e-12)
        text, _, question = pairs.unbind(1)
        shares = weights / weights.new_zeros(len(labels)).index_add(0, question, weights)[question]

        def loss_of(logits: Tensor) -> Tensor:
            merged = merge_passages(logits.softmax(-1), shares, question, len(labels))
            return sentiment_loss(merged, labels, self.sentiment_loss)

        loss = loss_of(verdicts.logits)
        if self.needs_word_votes:
            # Departures. An encoder spreads an opinion over all tokens, which leaves the attention free to
            # rest on any. Here the attended words must carry the verdict without their context.
            words = model.tokens.unit_vectors(input_ids)
            votes = model.lexical_classifier(words * words.shape[-1] ** 0.5)[text]  # (J, T, K)
            if self.lexical_loss_weight:
                loss = loss + self.lexical_loss_weight * loss_of(pool(verdicts.attention, votes))
            if self.evidence_loss_weight:
                known = shares * labels[question].sum(-1)
                each = evidence_loss(verdicts.attention, verdicts.location_mask, votes, labels[question])
                loss = loss + self.evidence_loss_weight * (known * each).sum() / known.sum().clamp_min(1)
        return loss


def _aspect_loss(model: Any, texts: Texts, located: Located, pairs: Tensor, targets: Targets) -> Tensor:
    """Equation 18 or 23, plus the losses of mention detection and relevance if the model has them."""
    text, _, question = pairs.unbind(1)
    loss, mask, text_count = located.attention.new_zeros(()), texts.mask[text], len(texts.mask)
    if targets.terms is not None:
        loss = model.head.term_loss(located, targets.terms, mask, text_count)
    if targets.mentions is not None and model.config.detects_mentions:
        strongest = loss.new_zeros(len(targets.mentions))
        strongest = strongest.scatter_reduce(0, question, located.mention_logits, "amax", include_self=False)
        loss = loss + binary_losses(strongest, targets.mentions).sum() / text_count
    if targets.relevance is not None and located.relevance_logits is not None:
        loss = loss + _RELEVANCE_WEIGHT * binary_losses(located.relevance_logits, targets.relevance).sum() / text_count
    return loss


def _opinion_loss(tagged: Tagged, tags: Tensor, targets: Targets) -> Tensor:
    """Summed over the batch: every token's tags, and an opinion token's polarity and links."""
    loss, in_opinion = _TAG_WEIGHT * binary_losses(tagged.tag_logits, tags).sum(), tags[..., IN_OPINION].clamp_min(0)
    if targets.polarities is not None:
        each = -(targets.polarities * F.log_softmax(tagged.polarity_logits, -1)).sum(-1)
        loss = loss + _POLARITY_WEIGHT * (in_opinion * each).sum()
    if targets.links is not None:
        in_term = tags[..., IN_TERM]
        weights = in_opinion[:, :, None] * (in_term.clamp_min(_LINK_OUTSIDE_TERMS) * (in_term != UNKNOWN))[:, None]
        loss = loss + _LINK_WEIGHT * (weights * binary_losses(tagged.link_logits(), targets.links)).sum()
    return loss


def _statement_loss(stated: Stated, targets: Targets, vector_weight: float) -> Tensor:
    """The tags' cross-entropy per text, plus the mean loss of the vectors."""
    loss = stated.tag_logits.new_zeros(())
    if targets.statements is not None:
        kinds = F.log_softmax(stated.tag_logits[..., :STARTS_STATEMENT], -1)
        loss = loss - _KIND_WEIGHT * (targets.statements[..., :STARTS_STATEMENT].clamp_min(0) * kinds).sum()
        for tag, weight in ((STARTS_STATEMENT, _START_WEIGHT), (IS_GENERAL, _GENERAL_WEIGHT)):
            loss = loss + weight * binary_losses(stated.tag_logits[..., tag], targets.statements[..., tag]).sum()
        loss = loss / len(stated.tag_logits)
    if targets.statement_spans is not None and targets.statement_vectors is not None:
        vectors, wanted = F.normalize(stated.pooled(targets.statement_spans)), F.normalize(targets.statement_vectors)
        each = 1 - (vectors * wanted).sum(1)
        if targets.rival_vectors is not None:
            each = each + _RIVAL_WEIGHT * rival_losses(vectors, wanted, targets.rival_vectors)
        loss = loss + vector_weight * each.sum() / max(1, len(each))
    return loss


def rival_losses(vectors: Tensor, wanted: Tensor, rivals: Tensor) -> Tensor:
    """For each vector, the KL divergence of its softmax over the `rivals` from its target's. All have length one.

    Distance alone rewards getting a statement's subject right. This also parts two complaints about one subject.
    """
    found = F.log_softmax(vectors @ rivals.T / _TEMPERATURE, 1)
    expected = F.log_softmax(wanted @ rivals.T / _TARGET_TEMPERATURE, 1)
    return F.kl_div(found, expected, reduction="none", log_target=True).sum(1)


def _attention_loss(attention: Tensor, wanted: Tensor) -> Tensor:
    """−log of the attention (J, T) that falls on the `wanted` tokens, as a mean over the pairs that have any."""
    known = wanted.amax(-1)
    share = (attention * wanted).sum(-1) / known.clamp_min(1e-6)
    return -(known * share.clamp_min(1e-6).log()).sum() / known.sum().clamp_min(1)
