"""The HEAT network (Cheng et al., CIKM 2017), in the paper's order and with its equation numbers.

Shapes:
    B  texts            T  tokens of a text     d  hidden size       K  labels
    N  aspects          L  tokens of a name     H  d × directions    E  width of a token vector
    P  (text, aspect) pairs asked               J  pairs that get a verdict
    Q  questions: the pairs that share a label, being passages of one review

`encode` does everything that is independent of the aspect, so a text is read once for all its pairs.
"""

import os
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import PreTrainedModel
from transformers import initialization as init
from transformers.utils import ModelOutput

from .checkpoint import copy_code, load_whole, replacing_folder
from .configuration_heat import HeatConfig
from .embeddings_heat import AspectTable, AspectWords, TokenVectors
from .errors import HeatError
from .losses import (
    bernoulli_aspect_loss,
    binary_losses,
    evidence_loss,
    label_targets,
    merge_passages,
    sentiment_loss,
    softmax_aspect_loss,
)
from .recurrence import ParallelGRUs

EPSILON = 0.01  # equation 22 asks for a small value and gives none
SHARPNESS = 0.5  # decay per token of the sharp location mask
TERM_LOSS_WEIGHT = 0.3  # of term supervision beside mention detection, in the guided head


@dataclass
class HeatOutput(ModelOutput):
    """
    Attributes:
        loss: Equation 20, when `labels` are given.
        logits: (pairs, labels).
        aspect_attention: (pairs, tokens), αa; zero on padding, and everywhere for AT-BiGRU.
        location_mask: (pairs, tokens), m; zero on padding.
        sentiment_attention: (pairs, tokens), αs; zero on padding.
        mention_logits: (pairs,), for a model that detects mentions.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    aspect_attention: Tensor | None = None
    location_mask: Tensor | None = None
    sentiment_attention: Tensor | None = None
    mention_logits: Tensor | None = None


class Texts(NamedTuple):
    mask: Tensor  # (B, T)
    tokens: Tensor  # (B, T, E), X
    words: Tensor | None  # (B, T, ·), each token's context-free unit vector
    aspect_states: Tensor  # (B, T, H), Ha
    sentiment_states: Tensor  # (B, T, H), Hs


class Aspects(NamedTuple):
    vectors: Tensor  # (N, ·): φ, then what the guided attention needs
    pieces: Tensor  # (N, L, ·), unit vectors of the name's tokens


class Located(NamedTuple):
    attention: Tensor  # (P, T), αa
    term_logits: Tensor  # (P, T)
    mention_logits: Tensor  # (P,)


class Verdicts(NamedTuple):
    logits: Tensor  # (J, K)
    location_mask: Tensor  # (J, T), m
    attention: Tensor  # (J, T), αs


class Answers(NamedTuple):
    mention_logits: Tensor  # (P,)
    kept: Tensor  # (J,), indices of pairs
    probabilities: Tensor  # (J, K)
    term_scores: Tensor  # (J, T)
    evidence_scores: Tensor  # (J, T)


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(-1) * mask


def pool(attention: Tensor, states: Tensor) -> Tensor:
    """Σ attention_i states_i, from (P, T) and (P, T, ·)."""
    return torch.bmm(attention[:, None], states)[:, 0]


class AdditiveScores(nn.Module):
    """g_i = u · tanh(W [query; state_i] + b), equations 7 and 11.

    W is kept as its two blocks, so that a text's states are projected once for all its pairs.
    """

    def __init__(self, query_size: int, state_size: int, size: int) -> None:
        super().__init__()
        self.query = nn.Linear(query_size, size)
        self.state = nn.Linear(state_size, size, bias=False)
        self.score = nn.Linear(size, 1, bias=False)

    def forward(self, query: Tensor, states: Tensor, text_index: Tensor) -> Tensor:
        projected = self.state(states).index_select(0, text_index)  # (P, T, d)
        return self.score(torch.tanh(projected + self.query(query)[:, None]))[..., 0]


class GuidedAttention(nn.Module):
    """Aspect attention by dot products, which mention detection can teach (a departure from equation 7).

    An aspect brings a vector for each of up to three readings of the keys [X_i; Ha_i]: where to attend,
    whether what it attends to is a mention, and whether token i is a term. For an aspect in words,
    each reading also weighs how closely the token matches the name, which holds for unseen names too.
    """

    MATCH_GAIN = 6.0  # the starting weight of a cosine, so that a literal match decides from the first step
    TABLE_GAIN = 8.0  # a table row, with no layers behind it, would otherwise learn slower than all else

    def __init__(self, config: HeatConfig, key_size: int) -> None:
        super().__init__()
        self.config, self.key_size = config, key_size
        self.readings = 1 + config.detects_mentions + config.tags_terms
        self.by_words = config.aspect_encoding == "words"
        self.size = self.readings * (key_size + 2) + 1  # a vector, bias and match gain each; a coverage gain
        if config.tags_terms:
            self.termhood = nn.Linear(key_size, 1)

    def forward(self, texts: Texts, aspects: Aspects, pair: Tensor, allowed: Tensor) -> Located:
        """`pair` (P,) indexes the B × N grid of texts and aspects."""
        length = texts.mask.shape[1]
        own = aspects.vectors[:, self.config.hidden_size :] * (1.0 if self.by_words else self.TABLE_GAIN)
        readers = own[:, :-1].reshape(-1, self.key_size + 2)  # (N × readings, ·)
        keys = torch.cat([F.layer_norm(texts.tokens, (int(texts.tokens.shape[-1]),)), texts.aspect_states], -1)
        grid = F.linear(keys, readers[:, :-2] * self.key_size**-0.5, readers[:, -2]).transpose(1, 2)
        grid = grid.reshape(texts.mask.shape[0], -1, self.readings, length)  # (B, N, readings, T)
        if self.config.tags_terms:
            is_term_reading = (torch.arange(self.readings, device=keys.device) == self.readings - 1)[:, None]
            grid = grid + self.termhood(keys).transpose(1, 2)[:, None] * is_term_reading
        mention = grid.new_zeros(pair.shape[0])
        if self.by_words:
            match, coverage = self._match(texts, aspects.pieces)
            gains = self.MATCH_GAIN + readers[:, -1].reshape(-1, self.readings, 1)
            grid = grid + gains * (match[:, :, None] - 0.5)
            mention = ((self.MATCH_GAIN + own[:, -1]) * (coverage - 0.5)).reshape(-1).index_select(0, pair)
        scores = grid.flatten(0, 1).index_select(0, pair)  # (P, readings, T)
        attention = masked_softmax(scores[:, 0], allowed)
        if self.config.detects_mentions:
            mention = mention + (attention * scores[:, 1]).sum(-1)
        return Located(attention, scores[:, self.readings - 1], mention)

    @staticmethod
    def _match(texts: Texts, pieces: Tensor) -> tuple[Tensor, Tensor]:
        """Each token's best cosine with the name (B, N, T), and how much of the name the text holds (B, N)."""
        assert texts.words is not None
        cosines = F.linear(texts.words, pieces.flatten(0, 1)).transpose(1, 2).relu() * texts.mask[:, None]
        cosines = cosines.reshape(cosines.shape[0], pieces.shape[0], pieces.shape[1], -1)  # (B, N, L, T)
        return cosines.amax(2), cosines.amax(3).sum(2) / (pieces * pieces).sum((1, 2)).clamp_min(1)


class HeatModel(PreTrainedModel):
    """HEAT: one attention finds an aspect's terms, and guides a second to the opinion about them."""

    config_class = HeatConfig
    config: HeatConfig
    mention_scale: Tensor
    base_model_prefix = "heat"
    accepts_loss_kwargs = False
    _supports_sdpa = True
    supports_gradient_checkpointing = True

    def __init__(self, config: HeatConfig) -> None:
        super().__init__(config)
        config.check()
        d = config.hidden_size
        state_size = d * (2 if config.bidirectional else 1)
        self.hierarchical = config.aspect_attention != "none"
        self.tokens = TokenVectors(config)
        self.dropout = nn.Dropout(config.dropout)
        self.grus = ParallelGRUs(1 + self.hierarchical, self.tokens.size, d, config.bidirectional)

        aspect_size = d
        if config.aspect_attention == "guided":
            self.guide = GuidedAttention(config, self.tokens.size + state_size)
            aspect_size += self.guide.size
        elif self.hierarchical:
            self.aspect_scores = AdditiveScores(d, state_size, d)
        table_size = self.tokens.table.embedding_dim
        self.aspects: AspectTable | AspectWords = (
            AspectTable(len(config.aspects), aspect_size)
            if config.aspect_encoding == "table"
            else AspectWords(table_size, aspect_size, config.pad_token_id)
        )
        self.sentiment_scores = AdditiveScores(d + state_size * self.hierarchical, state_size, d)
        self.classifier = nn.Linear(d + state_size, len(config.labels))
        if config.lexical_loss_weight or config.evidence_loss_weight:
            self.lexical_classifier = nn.Linear(table_size, len(config.labels))
        self.register_buffer("mention_scale", torch.ones(1))  # set by calibration
        self.post_init()
        self.tokens.freeze()

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Linear | nn.Embedding | nn.GRU):
            fan_in = module.in_features if isinstance(module, nn.Linear) else 100
            bound = self.config.initializer_range or fan_in**-0.5
            for parameter in module.parameters(recurse=False):
                init.uniform_(parameter, -bound, bound)
        elif isinstance(module, TokenVectors) and hasattr(module, "layer_mix"):
            init.zeros_(module.layer_mix)
            init.ones_(module.layer_scale)
        elif module is self:
            init.ones_(self.mention_scale)

    def get_input_embeddings(self) -> nn.Embedding:
        return self.tokens.table

    def encode(self, input_ids: Tensor, attention_mask: Tensor) -> Texts:
        """Equations 6 and 10: read each text once."""
        mask = attention_mask.bool()
        tokens = self.dropout(self.tokens(input_ids, attention_mask))
        words = self.tokens.unit_vectors(input_ids) if self.config.aspect_encoding == "words" else None
        with torch.autocast(tokens.device.type, enabled=False):
            states = self.grus(tokens, mask)
        return Texts(mask, tokens, words, states[0], states[-1])

    def embed_aspects(self, aspect_ids: Tensor) -> Aspects:
        with torch.autocast(aspect_ids.device.type, enabled=False):
            return Aspects(*self.aspects.embed(aspect_ids, self.tokens.table))

    def locate(
        self, texts: Texts, aspects: Aspects, text_index: Tensor, aspect_index: Tensor, spans: Tensor | None
    ) -> Located:
        """Equations 7, 8 and 21: the aspect attention, kept within the token ranges `spans` (P, 2)."""
        allowed = texts.mask.index_select(0, text_index)
        if spans is not None:
            position = torch.arange(allowed.shape[1], device=allowed.device)
            allowed = allowed & (position >= spans[:, :1]) & (position < spans[:, 1:])
        if self.config.aspect_attention == "guided":
            return self.guide(texts, aspects, text_index * aspects.vectors.shape[0] + aspect_index, allowed)
        nothing = torch.zeros_like(allowed, dtype=texts.tokens.dtype)
        if not self.hierarchical:
            return Located(nothing, nothing, nothing[:, 0])
        scores = self.aspect_scores(aspects.vectors.index_select(0, aspect_index), texts.aspect_states, text_index)
        if self.config.aspect_attention == "bernoulli":
            return Located(scores.sigmoid() * allowed, scores, nothing[:, 0])  # 21
        return Located(masked_softmax(scores, allowed), scores, nothing[:, 0])  # 8

    def judge(
        self, texts: Texts, aspects: Aspects, text_index: Tensor, aspect_index: Tensor, aspect_attention: Tensor
    ) -> Verdicts:
        """Equations 9 to 16 and 22: the sentiment attention and the verdict."""
        mask = texts.mask.index_select(0, text_index)
        phi = query = aspects.vectors[:, : self.config.hidden_size].index_select(0, aspect_index)
        if self.hierarchical:
            va = pool(aspect_attention, texts.aspect_states.index_select(0, text_index))  # 9
            query = torch.cat([phi, va], -1)
        scores = self.sentiment_scores(query, texts.sentiment_states, text_index)  # 11

        position = torch.arange(mask.shape[1], device=mask.device)
        distance = (position[:, None] - position).abs().to(scores.dtype)  # (T, T)
        if not self.hierarchical or self.config.location_mask == "none":
            location = torch.ones_like(scores)
        elif self.config.location_mask == "paper":
            length = mask.to(scores.dtype).sum(-1, keepdim=True).clamp_min(1)
            location = aspect_attention.sum(-1, keepdim=True) - aspect_attention @ distance / length  # 12, 13
            scores = scores * (location + EPSILON * (self.config.aspect_attention == "bernoulli"))  # 14, 22
        else:
            # A departure: the product in 14 barely falls with distance, and raises a negative score as it
            # does. The clamps keep far tokens out of slow subnormal numbers.
            location = aspect_attention @ torch.exp(-SHARPNESS * distance.clamp_max(60))
            scores = scores + location.clamp_min(max(1e-13, torch.finfo(scores.dtype).tiny)).log()
        attention = masked_softmax(scores, mask)

        vs = pool(attention, texts.sentiment_states.index_select(0, text_index))  # 15
        logits = self.classifier(torch.cat([phi, self.dropout(vs)], -1))  # 16
        return Verdicts(logits, location * mask, attention)

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        aspect_ids: Tensor | None = None,
        labels: Tensor | None = None,
        term_labels: Tensor | None = None,
        mention_labels: Tensor | None = None,
        pairs: Tensor | None = None,
        spans: Tensor | None = None,
        judged: Tensor | None = None,
        return_dict: bool | None = None,
    ) -> HeatOutput | tuple[Tensor, ...]:
        """Judge text i on aspect i, or any `pairs` of them.

        Args:
            input_ids, attention_mask: (B, T), padded on the right.
            aspect_ids: From `HeatTokenizer`: (N,) rows of the table, or (N, L) tokens of the names.
            labels: (Q,) label ids, or (Q, K) probabilities. −100, here and below, is "unknown".
            term_labels: (P, T), 1 on the aspect's terms and 0 elsewhere.
            mention_labels: (Q,), 1 where the text speaks of the aspect and 0 where it does not.
            pairs: (P, 3), each pair's text, aspect and question.
            spans: (P, 2), the range of tokens that holds each pair's aspect.
            judged: (J,), the pairs to give a verdict for; all by default. The output has these rows alone.
        """
        if aspect_ids is None or (pairs is None and len(aspect_ids) != len(input_ids)):
            raise HeatError("HEAT needs an aspect for each text. Call the tokenizer as tokenizer(texts, aspects).")
        if (limit := self.config.max_tokens) and input_ids.shape[1] > limit:
            raise HeatError(
                f"The input has {input_ids.shape[1]} tokens; the encoder takes {limit}. Use the aspect-sentiment "
                "pipeline, which splits long texts, or tokenize with truncation=True."
            )
        if attention_mask is None:
            attention_mask = torch.ones_like(input_ids)
        if pairs is None:
            pairs = torch.arange(len(input_ids), device=input_ids.device)[:, None].expand(-1, 3)
        if judged is None:
            judged = torch.arange(len(pairs), device=pairs.device)
        if aspect_ids.dim() == 2:
            aspect_ids = aspect_ids[:, : max(1, int((aspect_ids != self.config.pad_token_id).sum(1).max()))]

        texts, aspects = self.encode(input_ids, attention_mask), self.embed_aspects(aspect_ids)
        with torch.autocast(input_ids.device.type, enabled=False):  # reduced precision is for the encoder
            located = self.locate(texts, aspects, pairs[:, 0], pairs[:, 1], spans)
            verdicts = self.judge(texts, aspects, pairs[judged, 0], pairs[judged, 1], located.attention[judged])
            loss = None
            if labels is not None:
                targets = label_targets(labels, len(self.config.labels))
                loss = self._joint_loss(
                    self._aspect_loss(texts, located, pairs, term_labels, mention_labels),
                    self._sentiment_loss(input_ids, verdicts, pairs[judged], located.mention_logits[judged], targets),
                )
        output = HeatOutput(
            loss=loss,
            logits=verdicts.logits,
            aspect_attention=located.attention[judged],
            location_mask=verdicts.location_mask,
            sentiment_attention=verdicts.attention,
            mention_logits=(located.mention_logits * self.mention_scale)[judged]
            if self.config.detects_mentions
            else None,
        )
        return output.to_tuple() if return_dict is False else output

    def _aspect_loss(
        self, texts: Texts, located: Located, pairs: Tensor, terms: Tensor | None, mentions: Tensor | None
    ) -> Tensor:
        """Equation 18 or 23; for the guided head, mention detection with both as lesser terms."""
        kind, mask = self.config.aspect_attention, texts.mask[pairs[:, 0]]
        loss = located.attention.new_zeros(())
        if terms is not None and kind == "bernoulli":
            loss = bernoulli_aspect_loss(located.term_logits, terms, mask).mean()
        elif terms is not None and kind == "softmax":
            loss = softmax_aspect_loss(located.attention, terms).mean()
        elif terms is not None and kind == "guided":
            loss = softmax_aspect_loss(located.attention, terms).sum()
            if self.config.tags_terms:
                loss = loss + (binary_losses(located.term_logits, terms) * mask).sum()
            loss = TERM_LOSS_WEIGHT * loss / len(texts.mask)
        if mentions is not None and self.config.detects_mentions:
            strongest = loss.new_zeros(len(mentions)).scatter_reduce(
                0, pairs[:, 2], located.mention_logits, "amax", include_self=False
            )
            loss = loss + binary_losses(strongest, mentions).sum() / len(texts.mask)
        return loss

    def _sentiment_loss(
        self, input_ids: Tensor, verdicts: Verdicts, pairs: Tensor, mention_logits: Tensor, targets: Tensor
    ) -> Tensor:
        """Equation 19, on each question's passages merged."""
        weights = torch.ones_like(mention_logits)
        if self.config.detects_mentions:
            weights = mention_logits.detach().sigmoid().square().clamp_min(1e-12)
        question = pairs[:, 2]
        shares = weights / weights.new_zeros(len(targets)).index_add(0, question, weights)[question]

        def loss_of(logits: Tensor) -> Tensor:
            merged = merge_passages(logits.softmax(-1), shares, question, len(targets))
            return sentiment_loss(merged, targets, self.config.sentiment_loss)

        loss = loss_of(verdicts.logits)
        if hasattr(self, "lexical_classifier"):
            # Departures. An encoder spreads an opinion over all tokens, which leaves the attention free to
            # rest on any. Here the attended words must carry the verdict without their context.
            words = self.tokens.unit_vectors(input_ids)
            votes = self.lexical_classifier(words * words.shape[-1] ** 0.5)[pairs[:, 0]]  # (J, T, K)
            if weight := self.config.lexical_loss_weight:
                loss = loss + weight * loss_of(pool(verdicts.attention, votes))
            if weight := self.config.evidence_loss_weight:
                known = shares * targets[question].sum(-1)
                each = evidence_loss(verdicts.attention, verdicts.location_mask, votes, targets[question])
                loss = loss + weight * (known * each).sum() / known.sum().clamp_min(1)
        return loss

    def _joint_loss(self, aspect: Tensor, sentiment: Tensor) -> Tensor:
        """Equation 20. θ leaves out the token vectors, which are pretrained."""
        weight = self.config.aspect_loss_weight if self.hierarchical else 0.0
        loss = weight * aspect + (1 - weight) * sentiment
        if self.config.l2_weight:
            theta = [value.flatten() for name, value in self.named_parameters() if not name.startswith("tokens.")]
            loss = loss + self.config.l2_weight * torch.cat(theta).square().sum()
        return loss

    def answer(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        aspects: Aspects,
        text_index: Tensor,
        aspect_index: Tensor,
        spans: Tensor,
        floor: Tensor,
    ) -> Answers:
        """The pipeline's pass: only pairs whose mention logit reaches `floor` (P,) are judged."""
        texts = self.encode(input_ids, attention_mask)
        with torch.autocast(input_ids.device.type, enabled=False):
            located = self.locate(texts, aspects, text_index, aspect_index, spans)
            mention_logits = located.mention_logits * self.mention_scale
            kept = (mention_logits >= floor).nonzero()[:, 0]
            attention = located.attention.index_select(0, kept)
            verdicts = self.judge(
                texts, aspects, text_index.index_select(0, kept), aspect_index.index_select(0, kept), attention
            )
            terms = located.term_logits.index_select(0, kept).sigmoid() if self.config.tags_terms else attention
            return Answers(mention_logits, kept, verdicts.logits.softmax(-1), terms, verdicts.attention)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """Load a checkpoint. Missing or damaged weights are an error, never filled in at random."""
        wants_report = kwargs.pop("output_loading_info", False)
        model, report = load_whole(super().from_pretrained, pretrained_model_name_or_path, *args, **kwargs)
        model.tokens.freeze()
        return (model, report) if wants_report else model

    def save_pretrained(self, save_directory: str | os.PathLike[str], *args: Any, **kwargs: Any) -> None:
        """Save weights, config and the code that loads them. A save that is killed changes nothing."""
        if kwargs.get("push_to_hub"):
            raise HeatError("This would upload no tokenizer. Use the pipeline's push_to_hub, or `heat-absa push`.")
        if not kwargs.get("is_main_process", True):
            return
        with replacing_folder(save_directory) as folder:
            super().save_pretrained(folder, *args, **kwargs)
            copy_code(folder)
