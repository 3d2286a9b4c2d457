"""The heads that need no aspect: one finds opinions, and one statements. Shape letters are in `modeling_heat.py`."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..inference.backend import STATEMENT_TAGS
from .configuration_heat import HeatConfig
from .states import Stated, Tagged


class OpinionTagger(nn.Module):
    """HEAT's two steps with no aspect given (not in the paper): terms from Ha, then their opinions from Hs.

    An opinion attends to terms by a dot product of keys. These are rotated by their token's position, so that the
    product sees how far apart the two are.
    """

    KEY_SIZE = 32
    SLOWEST_TURN = 1 / 300  # the lowest rotation frequency, in radians per token

    def __init__(self, token_size: int, state_size: int, label_count: int) -> None:
        super().__init__()
        self.sizes = [2, self.KEY_SIZE]  # the two tags, and the key
        self.terms = nn.Linear(token_size + state_size, sum(self.sizes))
        self.opinions = nn.Linear(token_size + state_size, sum(self.sizes))
        self.polarity = nn.Linear(token_size + state_size, label_count)

    def forward(self, tokens: Tensor, aspect_states: Tensor, sentiment_states: Tensor) -> Tagged:
        tokens = F.layer_norm(tokens, (int(tokens.shape[-1]),))
        term_tags, term_keys = self.terms(torch.cat([tokens, aspect_states], -1)).split(self.sizes, -1)
        felt = torch.cat([tokens, sentiment_states], -1)
        opinion_tags, opinion_keys = self.opinions(felt).split(self.sizes, -1)

        turns = self.SLOWEST_TURN ** torch.linspace(0, 1, self.KEY_SIZE // 2, device=tokens.device)
        angle = torch.arange(tokens.shape[1], device=tokens.device)[:, None] * turns  # (T, ·)
        cos, sin = (self.KEY_SIZE**-0.25 * part.to(tokens.dtype) for part in (angle.cos(), angle.sin()))

        def rotated(keys: Tensor) -> Tensor:
            real, imaginary = keys.split(self.KEY_SIZE // 2, -1)
            return torch.cat([real * cos - imaginary * sin, real * sin + imaginary * cos], -1)

        tags = torch.cat([term_tags, opinion_tags], -1)
        return Tagged(tags, self.polarity(felt), rotated(term_keys), rotated(opinion_keys))


class StatementTagger(nn.Module):
    """Tags each token with its part in a statement, and gives it a vector (not in the paper).

    A statement's vector is the sum of its tokens' vectors. A learned gate scales down uninformative tokens.
    """

    def __init__(self, config: HeatConfig, token_size: int, state_size: int) -> None:
        super().__init__()
        self.tags = nn.Linear(token_size + 2 * state_size, STATEMENT_TAGS + 1)  # and the gate
        self.meaning = nn.Linear(token_size, config.statement_size, bias=False)

    def forward(self, tokens: Tensor, aspect_states: Tensor, sentiment_states: Tensor) -> Stated:
        features = torch.cat([F.layer_norm(tokens, (int(tokens.shape[-1]),)), aspect_states, sentiment_states], -1)
        tag_logits, gate = self.tags(features).split([STATEMENT_TAGS, 1], -1)
        return Stated(tag_logits, gate.sigmoid() * self.meaning(tokens))
