"""The aspect attention, with a class for each kind. Shape letters are in `modeling_heat.py`."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..inference.backend import IN_TERM
from .configuration_heat import HeatConfig
from .losses.equations import bernoulli_aspect_loss, binary_losses, softmax_aspect_loss
from .states import Aspects, Located, Pairs, Texts

TERM_LOSS_WEIGHT = 0.3  # relative to the loss of mention detection


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(-1) * mask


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


class AspectAttention(nn.Module):
    """The interface of every kind. Used directly it attends to nothing, which gives the baseline AT-BiGRU."""

    stored_as = "aspect_scores"  # the name of its weights in a checkpoint
    aspect_size = 0  # how many numbers this attention needs in an aspect's vector, after φ
    mask_floor = 0.0  # added to the paper's location mask

    def __init__(self, config: HeatConfig, token_size: int, state_size: int) -> None:
        nn.Module.__init__(self)

    def locate(self, texts: Texts, aspects: Aspects, pairs: Pairs, allowed: Tensor) -> Located:
        """αa for each pair, within its `allowed` tokens (P, T)."""
        nothing = torch.zeros_like(allowed, dtype=texts.tokens.dtype)
        return Located(nothing, nothing, nothing[:, 0])

    def term_scores(self, attention: Tensor, term_logits: Tensor) -> Tensor:
        """The scores from which terms are read."""
        return attention

    def term_loss(self, located: Located, terms: Tensor, mask: Tensor, text_count: int) -> Tensor:
        return located.attention.new_zeros(())


class SoftmaxAttention(AspectAttention, AdditiveScores):
    """HEAT: equations 7, 8 and 18."""

    def __init__(self, config: HeatConfig, token_size: int, state_size: int) -> None:
        AdditiveScores.__init__(self, config.hidden_size, state_size, config.hidden_size)

    def normalise(self, scores: Tensor, allowed: Tensor) -> Tensor:
        return masked_softmax(scores, allowed)  # 8

    def locate(self, texts: Texts, aspects: Aspects, pairs: Pairs, allowed: Tensor) -> Located:
        scores = self(aspects.vectors.index_select(0, pairs.aspect), texts.aspect_states, pairs.text)  # 7
        return Located(self.normalise(scores, allowed), scores, torch.zeros_like(scores[:, 0]))

    def term_loss(self, located: Located, terms: Tensor, mask: Tensor, text_count: int) -> Tensor:
        return softmax_aspect_loss(located.attention, terms).mean()  # 18


class BernoulliAttention(SoftmaxAttention):
    """HEATB: equations 21 to 23."""

    mask_floor = 0.01  # equation 22 asks for a small ε and gives none

    def normalise(self, scores: Tensor, allowed: Tensor) -> Tensor:
        return scores.sigmoid() * allowed  # 21

    def term_loss(self, located: Located, terms: Tensor, mask: Tensor, text_count: int) -> Tensor:
        return bernoulli_aspect_loss(located.term_logits, terms, mask).mean()  # 23


class DetectingAttention(AspectAttention):
    """The base of our own kinds, which can also learn from mention labels (a departure from equation 7)."""

    stored_as = "guide"

    def __init__(self, config: HeatConfig, token_size: int, state_size: int) -> None:
        super().__init__(config, token_size, state_size)
        self.config = config

    def term_scores(self, attention: Tensor, term_logits: Tensor) -> Tensor:
        return term_logits.sigmoid() if self.config.tags_terms else attention

    def term_loss(self, located: Located, terms: Tensor, mask: Tensor, text_count: int) -> Tensor:
        loss = softmax_aspect_loss(located.attention, terms).sum()
        if self.config.tags_terms:
            loss = loss + (binary_losses(located.term_logits, terms) * mask).sum()
        return TERM_LOSS_WEIGHT * loss / text_count


class GuidedAttention(DetectingAttention):
    """Dot products of the keys [X_i; Ha_i] with query vectors that are part of the aspect's vector.

    There is a query for each of up to three scores, called readings here: where to attend, whether the attended
    tokens mention the aspect, and whether token i is a term. With `aspect_encoding="words"`, each score also
    includes the token's similarity to the name, which works for names unseen in training too.
    """

    MATCH_GAIN = 6.0  # the starting weight of a cosine, so that a literal match decides from the first step
    TABLE_GAIN = 8.0  # scales a table row, which would otherwise learn more slowly than the other weights

    def __init__(self, config: HeatConfig, token_size: int, state_size: int) -> None:
        super().__init__(config, token_size, state_size)
        self.key_size = token_size + state_size
        self.readings = 1 + config.detects_mentions + config.tags_terms
        self.by_words = config.aspect_encoding == "words"
        self.reader_sizes = [self.key_size, 1, 1]  # a reading's vector, bias and match gain
        self.aspect_size = self.readings * sum(self.reader_sizes) + 1  # and one coverage gain
        if config.tags_terms:
            self.termhood = nn.Linear(self.key_size, 1)

    def locate(self, texts: Texts, aspects: Aspects, pairs: Pairs, allowed: Tensor) -> Located:
        text_count, length = texts.mask.shape
        cell = pairs.text * aspects.vectors.shape[0] + pairs.aspect  # in the B × N grid of texts and aspects
        own = aspects.vectors[:, self.config.hidden_size :] * (1.0 if self.by_words else self.TABLE_GAIN)
        readers, coverage_gain = own.split([self.aspect_size - 1, 1], -1)
        vector, bias, match_gain = readers.reshape(-1, sum(self.reader_sizes)).split(self.reader_sizes, -1)

        keys = torch.cat([F.layer_norm(texts.tokens, (int(texts.tokens.shape[-1]),)), texts.aspect_states], -1)
        grid = F.linear(keys, vector * self.key_size**-0.5, bias[:, 0]).transpose(1, 2)
        grid = grid.reshape(text_count, -1, self.readings, length)  # (B, N, readings, T)
        where, whether, is_term = 0, 1, self.readings - 1
        if self.config.tags_terms:
            is_term_reading = (torch.arange(self.readings, device=keys.device) == is_term)[:, None]
            grid = grid + self.termhood(keys).transpose(1, 2)[:, None] * is_term_reading
        mention = grid.new_zeros(cell.shape[0])
        if self.by_words:
            match, coverage = self._match(texts, aspects.pieces)
            grid = grid + (self.MATCH_GAIN + match_gain.reshape(-1, self.readings, 1)) * (match[:, :, None] - 0.5)
            mention = ((self.MATCH_GAIN + coverage_gain[:, 0]) * (coverage - 0.5)).reshape(-1).index_select(0, cell)

        scores = grid.flatten(0, 1).index_select(0, cell)  # (P, readings, T)
        attention = masked_softmax(scores[:, where], allowed)
        if self.config.detects_mentions:
            mention = mention + (attention * scores[:, whether]).sum(-1)
        return Located(attention, scores[:, is_term], mention)

    @staticmethod
    def _match(texts: Texts, pieces: Tensor) -> tuple[Tensor, Tensor]:
        """Each token's best cosine with the name (B, N, T), and how much of the name the text holds (B, N)."""
        assert texts.words is not None
        cosines = F.linear(texts.words, pieces.flatten(0, 1)).transpose(1, 2).relu() * texts.mask[:, None]
        cosines = cosines.reshape(cosines.shape[0], pieces.shape[0], pieces.shape[1], -1)  # (B, N, L, T)
        return cosines.amax(2), cosines.amax(3).sum(2) / (pieces * pieces).sum((1, 2)).clamp_min(1)


class MatchedAttention(DetectingAttention):
    """Attends by c_i, the cosine of the encoded name with X_i + W Ha_i, after subtracting a learned centre from both.

    αa = softmax(10 c). The mention logit is linear in Σ αa_i c_i, and a token's relevance logit is linear in c_i.
    No randomly initialised layer lies between name and text, so the encoder's similarities work from the first step.
    """

    SHARPNESS = 10.0
    SLOPE, MIDPOINT = 16.0, 0.4  # the initial values of both linear functions
    CONTEXT_GAIN = 0.1  # keeps W Ha small until it has learned something

    def __init__(self, config: HeatConfig, token_size: int, state_size: int) -> None:
        super().__init__(config, token_size, state_size)
        self.aspect_size = token_size
        self.context = nn.Linear(state_size, token_size, bias=False)
        self.centre = nn.Parameter(torch.zeros(token_size))
        self.mention_line, self.relevance_line = nn.Parameter(torch.zeros(2)), nn.Parameter(torch.zeros(2))

    def _line(self, cosine: Tensor, line: Tensor) -> Tensor:
        log_slope, shift = line.unbind()
        return self.SLOPE * log_slope.exp() * (cosine - self.MIDPOINT - shift)

    def locate(self, texts: Texts, aspects: Aspects, pairs: Pairs, allowed: Tensor) -> Located:
        names = F.normalize(aspects.vectors[:, self.config.hidden_size :] - self.centre, dim=-1, eps=1e-4)
        keys = texts.tokens + self.CONTEXT_GAIN * self.context(texts.aspect_states) - self.centre
        grid = F.linear(F.normalize(keys, dim=-1, eps=1e-4), names).transpose(1, 2)  # (B, N, T)
        cosine = grid.flatten(0, 1).index_select(0, pairs.text * names.shape[0] + pairs.aspect)  # (P, T)
        attention = masked_softmax(self.SHARPNESS * cosine, allowed)
        terms = relevance = self._line(cosine, self.relevance_line)
        if texts.tagged is not None:
            terms = torch.minimum(relevance, texts.tagged.tag_logits[..., IN_TERM].index_select(0, pairs.text))
        return Located(attention, terms, self._line((attention * cosine).sum(-1), self.mention_line), relevance)


ASPECT_ATTENTIONS: dict[str, type[AspectAttention]] = {
    "none": AspectAttention,
    "softmax": SoftmaxAttention,
    "bernoulli": BernoulliAttention,
    "guided": GuidedAttention,
    "matched": MatchedAttention,
}
