"""The tensors that pass between the network's steps. Shape letters are in `modeling_heat.py`."""

from typing import NamedTuple

import torch
from torch import Tensor

from ..inference.backend import STARTS_STATEMENT


class Tagged(NamedTuple):
    """The opinions of a text, token by token, with no aspect given."""

    tag_logits: Tensor  # (B, T, 4): in a term, starts one, in an opinion, starts one
    polarity_logits: Tensor  # (B, T, K)
    term_keys: Tensor  # (B, T, ·)
    opinion_keys: Tensor  # (B, T, ·)

    def link_logits(self) -> Tensor:
        """(B, T, T): the logit that the opinion at token i is about the term at token j."""
        return self.opinion_keys @ self.term_keys.transpose(1, 2)


class Stated(NamedTuple):
    """The statements of a text, token by token."""

    tag_logits: Tensor  # (B, T, 6): four kinds, of which the first is "none"; starts a statement; is general
    vectors: Tensor  # (B, T, V)

    def probabilities(self) -> Tensor:
        kinds, flags = self.tag_logits[..., :STARTS_STATEMENT], self.tag_logits[..., STARTS_STATEMENT:]
        return torch.cat([kinds.softmax(-1), flags.sigmoid()], -1)

    def pooled(self, spans: Tensor) -> Tensor:
        """The sum of the token vectors (S, V) in each of `spans` (S, 3): a text, a first token and an end."""
        text, first, end = spans.unbind(1)
        sums = torch.nn.functional.pad(self.vectors.cumsum(1), (0, 0, 1, 0))
        return sums[text, end] - sums[text, first]


class Texts(NamedTuple):
    mask: Tensor  # (B, T)
    tokens: Tensor  # (B, T, E), X
    words: Tensor | None  # (B, T, ·), each token's context-free unit vector
    aspect_states: Tensor  # (B, T, H), Ha
    sentiment_states: Tensor  # (B, T, H), Hs
    tagged: Tagged | None
    stated: Stated | None


class Aspects(NamedTuple):
    vectors: Tensor  # (N, ·): φ, then what the aspect attention needs
    pieces: Tensor  # (N, L, ·), unit vectors of the name's tokens; used only with aspect_encoding="words"


class Pairs(NamedTuple):
    text: Tensor  # (P,) index into B
    aspect: Tensor  # (P,) index into N

    def select(self, index: Tensor) -> "Pairs":
        return Pairs(self.text.index_select(0, index), self.aspect.index_select(0, index))


class Located(NamedTuple):
    attention: Tensor  # (P, T), αa
    term_logits: Tensor  # (P, T)
    mention_logits: Tensor  # (P,)
    relevance_logits: Tensor | None = None  # (P, T), that a token's term or opinion belongs to the aspect


class Verdicts(NamedTuple):
    logits: Tensor  # (J, K)
    location_mask: Tensor  # (J, T), m
    attention: Tensor  # (J, T), αs
