"""The HEAT network (Cheng et al., CIKM 2017), in the paper's order and with its equation numbers.

Shapes:
    B  texts            T  tokens of a text     d  hidden size       K  labels
    N  aspects          L  tokens of a name     H  d × directions    E  width of a token vector
    P  (text, aspect) pairs asked               J  pairs that get a verdict
    Q  questions: a question is one aspect of one review, and has one label for all its sentences' pairs
    S  statements       V  width of a statement's vector

`encode` does everything that is independent of the aspect, so a text is read once for all its pairs.
The kinds of aspect attention are in `heads.py`, and the loss is in `losses/`.
"""

from dataclasses import dataclass
from typing import cast

import torch
from torch import Tensor, nn
from transformers import initialization as init
from transformers.utils import ModelOutput

from ..errors import HeatError
from .configuration_heat import HeatConfig
from .embeddings_heat import ASPECT_ENCODINGS, AspectTable, TokenVectors
from .heads import ASPECT_ATTENTIONS, AdditiveScores, AspectAttention, MatchedAttention, masked_softmax
from .losses.equations import label_targets, pool
from .losses.objective import Objective, Targets
from .pretrained import HeatPreTrainedModel
from .recurrence import ParallelGRUs
from .states import Aspects, Located, Pairs, Texts, Verdicts
from .taggers import OpinionTagger, StatementTagger

SHARPNESS = 0.5  # decay per token of the sharp location mask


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
        tag_logits: (texts, tokens, 4), for a model that extracts opinions: in a term, starts one, in an opinion,
            starts one.
    """

    loss: Tensor | None = None
    logits: Tensor | None = None
    aspect_attention: Tensor | None = None
    location_mask: Tensor | None = None
    sentiment_attention: Tensor | None = None
    mention_logits: Tensor | None = None
    tag_logits: Tensor | None = None


class HeatModel(HeatPreTrainedModel):
    """HEAT: one attention finds an aspect's terms, and guides a second to the opinion about them."""

    config_class = HeatConfig
    config: HeatConfig
    mention_scale: Tensor

    def __init__(self, config: HeatConfig) -> None:
        super().__init__(config)
        config.check()
        d = config.hidden_size
        state_size = d * (2 if config.bidirectional else 1)
        self.hierarchical = config.aspect_attention != "none"
        self.tokens = TokenVectors(config)
        self.dropout = nn.Dropout(config.dropout)
        self.grus = ParallelGRUs(1 + self.hierarchical, self.tokens.size, d, config.bidirectional)

        head = ASPECT_ATTENTIONS[config.aspect_attention](config, self.tokens.size, state_size)
        self.add_module(head.stored_as, head)
        self.aspects = ASPECT_ENCODINGS[config.aspect_encoding](config, self.tokens, d + head.aspect_size)
        self.sentiment_scores = AdditiveScores(d + state_size * self.hierarchical, state_size, d)
        self.classifier = nn.Linear(d + state_size, len(config.labels))
        if Objective.of(config).needs_word_votes:
            self.lexical_classifier = nn.Linear(self.tokens.table.embedding_dim, len(config.labels))
        self.tagger = (
            OpinionTagger(self.tokens.size, state_size, len(config.labels)) if config.extracts_opinions else None
        )
        self.statements = StatementTagger(config, self.tokens.size, state_size) if config.statement_size else None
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
        elif isinstance(module, MatchedAttention):
            for parameter in module.parameters(recurse=False):
                init.zeros_(parameter)
        elif module is self:
            init.ones_(self.mention_scale)
            if wider := self.config.attention_range:  # a departure: where tanh is linear, φ cannot steer attention
                for part in self.children():
                    if isinstance(part, AdditiveScores | AspectTable):
                        bound = 1.0 if part is self.aspects else wider
                        for parameter in part.parameters():
                            init.uniform_(parameter, -bound, bound)

    @property
    def head(self) -> AspectAttention:
        return cast(AspectAttention, self.get_submodule(ASPECT_ATTENTIONS[self.config.aspect_attention].stored_as))

    def get_input_embeddings(self) -> nn.Embedding:
        return self.tokens.table

    def encode(self, input_ids: Tensor, attention_mask: Tensor, tokens: Tensor | None = None) -> Texts:
        """Equations 6 and 10: read each text once. `tokens` are X, if an earlier pass has computed it."""
        mask = attention_mask.bool()
        if tokens is None:
            tokens = self.dropout(self.tokens(input_ids, attention_mask))
        words = self.tokens.unit_vectors(input_ids) if self.config.aspect_encoding == "words" else None
        with torch.autocast(tokens.device.type, enabled=False):
            states = self.grus(tokens, mask)
            tagged = None if self.tagger is None else self.tagger(tokens, states[0], states[-1])
            stated = None if self.statements is None else self.statements(tokens, states[0], states[-1])
        return Texts(mask, tokens, words, states[0], states[-1], tagged, stated)

    def embed_aspects(self, aspect_ids: Tensor) -> Aspects:
        return self.aspects.embed(aspect_ids, self.tokens)

    def locate(self, texts: Texts, aspects: Aspects, pairs: Pairs, spans: Tensor | None) -> Located:
        """Equations 7, 8 and 21: the aspect attention, kept within the token ranges `spans` (P, 2)."""
        allowed = texts.mask.index_select(0, pairs.text)
        if spans is not None:
            position = torch.arange(allowed.shape[1], device=allowed.device)
            allowed = allowed & (position >= spans[:, :1]) & (position < spans[:, 1:])
        return self.head.locate(texts, aspects, pairs, allowed)

    def judge(self, texts: Texts, aspects: Aspects, pairs: Pairs, aspect_attention: Tensor) -> Verdicts:
        """Equations 9 to 16 and 22: the sentiment attention and the verdict."""
        mask = texts.mask.index_select(0, pairs.text)
        phi = query = aspects.vectors[:, : self.config.hidden_size].index_select(0, pairs.aspect)
        if self.hierarchical:
            va = pool(aspect_attention, texts.aspect_states.index_select(0, pairs.text))  # 9
            query = torch.cat([phi, va], -1)
        scores = self.sentiment_scores(query, texts.sentiment_states, pairs.text)  # 11

        position = torch.arange(mask.shape[1], device=mask.device)
        distance = (position[:, None] - position).abs().to(scores.dtype)  # (T, T)
        if not self.hierarchical or self.config.location_mask == "none":
            location = torch.ones_like(scores)
        elif self.config.location_mask == "paper":
            length = mask.to(scores.dtype).sum(-1, keepdim=True).clamp_min(1)
            location = aspect_attention.sum(-1, keepdim=True) - aspect_attention @ distance / length  # 12, 13
            scores = scores * (location + self.head.mask_floor)  # 14, 22
        else:
            # A departure: the mask in 14 barely falls with distance, and multiplying by it raises the negative
            # scores of far tokens. The clamps avoid subnormal numbers, which are slow.
            location = aspect_attention @ torch.exp(-SHARPNESS * distance.clamp_max(60))
            scores = scores + location.clamp_min(max(1e-13, torch.finfo(scores.dtype).tiny)).log()
        attention = masked_softmax(scores, mask)

        vs = pool(attention, texts.sentiment_states.index_select(0, pairs.text))  # 15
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
        tag_labels: Tensor | None = None,
        polarity_labels: Tensor | None = None,
        link_labels: Tensor | None = None,
        relevance_labels: Tensor | None = None,
        statement_labels: Tensor | None = None,
        statement_spans: Tensor | None = None,
        statement_vectors: Tensor | None = None,
        rival_vectors: Tensor | None = None,
    ) -> HeatOutput | tuple[Tensor, ...]:
        """Judge text i on aspect i, or any `pairs` of them.

        Args:
            input_ids, attention_mask: (B, T), padded on the right.
            aspect_ids: From `HeatTokenizer`: (N,) rows of the table, or (N, L) tokens of the names.
            labels: (Q,) label ids, or (Q, K) probabilities. In all labels, −100 means "unknown".
            term_labels: (P, T), 1 on the aspect's terms and 0 elsewhere.
            mention_labels: (Q,), 1 where the text speaks of the aspect and 0 where it does not.
            pairs: (P, 3), each pair's text, aspect and question.
            spans: (P, 2), the range of tokens that holds each pair's aspect.
            judged: (J,), the pairs to give a verdict for; all by default. The output has these rows alone.
            tag_labels: (B, T, 4), for `tag_logits`. This and the next three teach a model to extract opinions.
            polarity_labels: (B, T, K), the probabilities of the opinion that a token is in.
            link_labels: (B, T, T), 1 where the opinion at token i is about the term at token j.
            relevance_labels: (P, T), 1 on the terms and opinions of the pair's aspect, and 0 on those of others.
            statement_labels: (B, T, 6), the probabilities that a token is in no statement, in a problem, in a
                request and in praise; that it starts a statement; and that its statement is general.
            statement_spans: (S, 3), the text, first token and end of each token range that has a target vector.
            statement_vectors: (S, V), those target vectors.
            rival_vectors: (R, V), the targets of many other statements, each of length one, to tell these from.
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
        asked = Pairs(pairs[:, 0], pairs[:, 1])
        with torch.autocast(input_ids.device.type, enabled=False):  # reduced precision is for the encoder
            located = self.locate(texts, aspects, asked, spans)
            verdicts = self.judge(texts, aspects, asked.select(judged), located.attention[judged])
            loss = None
            if labels is not None:
                opinion_labels = (tag_labels, polarity_labels, link_labels, relevance_labels)
                rows = label_targets(labels, len(self.config.labels))
                statements = (statement_labels, statement_spans, statement_vectors, rival_vectors)
                targets = Targets(rows, term_labels, mention_labels, *opinion_labels, *statements)
                loss = Objective.of(self.config).loss(self, input_ids, texts, located, verdicts, pairs, judged, targets)
        output = HeatOutput(
            loss=loss,
            logits=verdicts.logits,
            aspect_attention=located.attention[judged],
            location_mask=verdicts.location_mask,
            sentiment_attention=verdicts.attention,
            mention_logits=(located.mention_logits * self.mention_scale)[judged]
            if self.config.detects_mentions
            else None,
            tag_logits=texts.tagged.tag_logits if texts.tagged else None,
        )
        return output.to_tuple() if return_dict is False else output

    def answer(self, texts: Texts, aspects: Aspects, pairs: Pairs, spans: Tensor, floor: Tensor) -> dict[str, Tensor]:
        """The fields of `backend.Outputs`, for the predictor. Pairs with a mention logit below `floor` are skipped."""
        with torch.autocast(floor.device.type, enabled=False):
            located = self.locate(texts, aspects, pairs, spans)
            mention_logits = located.mention_logits * self.mention_scale
            kept = (mention_logits >= floor).nonzero()[:, 0]
            attention = located.attention.index_select(0, kept)
            verdicts = self.judge(texts, aspects, pairs.select(kept), attention)
            outputs = {
                "mention_logits": mention_logits,
                "kept": kept,
                "probabilities": verdicts.logits.softmax(-1),
                "term_scores": self.head.term_scores(attention, located.term_logits.index_select(0, kept)),
                "evidence_scores": verdicts.attention,
            }
            if texts.tagged is not None and located.relevance_logits is not None:
                outputs["relevance"] = located.relevance_logits.index_select(0, kept).sigmoid()
                outputs["tags"] = texts.tagged.tag_logits.sigmoid()
                outputs["polarities"] = texts.tagged.polarity_logits.softmax(-1)
                outputs["term_keys"], outputs["opinion_keys"] = texts.tagged.term_keys, texts.tagged.opinion_keys
            if texts.stated is not None:
                outputs["statement_tags"], outputs["token_vectors"] = texts.stated.probabilities(), texts.stated.vectors
                outputs["states"] = texts.tokens
            return outputs
