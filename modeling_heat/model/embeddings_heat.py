"""The network's inputs as vectors: tokens (X in the paper) and aspects (φ)."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AutoModel

from .configuration_heat import HeatConfig
from .packing import packed_states
from .states import Aspects

_NAME_HIDDEN = 256


def _unit(vectors: Tensor, eps: float = 1e-12) -> Tensor:
    """Scale to length one; a zero vector stays zero. It uses float32, as in float16 `eps` is 0 and gives NaN."""
    return F.normalize(vectors.float(), dim=-1, eps=eps).to(vectors.dtype)


class TokenVectors(nn.Module):
    """Static vectors, an encoder's contextual vectors, or both joined. The aspect is never seen here."""

    def __init__(self, config: HeatConfig) -> None:
        super().__init__()
        self.config = config
        self.size = 0
        self.static = self.encoder = None
        self.packs = False  # train with `packed_states`; the encoder must take position ids and a (T, T) mask
        if config.static_size:
            self.static = nn.Embedding(config.vocab_size, config.static_size)
            self.projection = (
                nn.Linear(config.static_size, config.projection_size) if config.projection_size else nn.Identity()
            )
            self.size += config.projection_size or config.static_size
        if config.encoder_config is not None:
            self.encoder = AutoModel.from_config(config.encoder_config)
            if getattr(self.encoder, "pooler", None) is not None:
                self.encoder.pooler = None  # it would get no gradient, which stops distributed training
            self.size += config.encoder_config.hidden_size
            if config.freeze_encoder:
                self.layer_mix = nn.Parameter(torch.zeros(config.encoder_config.num_hidden_layers + 1))
                self.layer_scale = nn.Parameter(torch.ones(1))

    @property
    def table(self) -> nn.Embedding:
        """The context-free vector of each token."""
        table = self.encoder.get_input_embeddings() if self.encoder is not None else self.static
        return cast(nn.Embedding, table)

    def unit_vectors(self, input_ids: Tensor) -> Tensor:
        """Each token's context-free vector at length one. No gradient reaches the table through it."""
        return _unit(self.table(input_ids).detach())

    def freeze(self) -> None:
        if self.static is not None and self.config.freeze_static:
            self.static.requires_grad_(False)
        if self.encoder is not None and self.config.freeze_encoder:
            self.encoder.requires_grad_(False).eval()

    def train(self, mode: bool = True) -> "TokenVectors":
        super().train(mode)
        self.freeze()
        return self

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        parts = []
        if self.static is not None:
            static = self.static(input_ids)
            if self.training and (rate := self.config.static_dropout):  # on a CPU, faster than F.dropout
                static = static * torch.rand_like(static).ge_(rate).div_(max(1 - rate, 1e-6))
            if self.training and (rate := self.config.word_dropout):
                static = static * torch.rand_like(static[..., :1]).ge_(rate)
            parts.append(self.projection(static))
        if self.encoder is not None and self.packs and self.training:
            parts.append(packed_states(self.encoder, input_ids, attention_mask))
        elif self.encoder is not None:
            frozen = self.config.freeze_encoder
            output = self.encoder(input_ids=input_ids, attention_mask=attention_mask, output_hidden_states=frozen)
            if frozen:
                layers = torch.stack(output.hidden_states, -1)
                parts.append(self.layer_scale * (layers * self.layer_mix.softmax(0)).sum(-1))
            else:
                parts.append(output.last_hidden_state)
        return torch.cat(parts, -1).to(self.table.weight.dtype)


class AspectTable(nn.Embedding):
    """A learned vector for each of a fixed list of aspects, as in the paper."""

    def __init__(self, config: HeatConfig, tokens: TokenVectors, size: int) -> None:
        super().__init__(len(config.aspects), size)

    def embed(self, aspect_ids: Tensor, tokens: TokenVectors) -> Aspects:
        vectors = self(aspect_ids.reshape(-1))
        return Aspects(vectors, vectors[:, None, :1])  # a table row has no words to match


class AspectWords(nn.Module):
    """An aspect's vector from its name's context-free vectors, so that any name can be asked (not in the paper)."""

    def __init__(self, config: HeatConfig, tokens: TokenVectors, size: int) -> None:
        super().__init__()
        self.pad_token_id, table_size = config.pad_token_id, tokens.table.embedding_dim
        self.layers = nn.Sequential(nn.Linear(table_size, _NAME_HIDDEN), nn.GELU(), nn.Linear(_NAME_HIDDEN, size))

    def embed(self, aspect_ids: Tensor, tokens: TokenVectors) -> Aspects:
        """From names (N, L): their vectors (N, ·), and their tokens' unit vectors (N, L, ·), zero on padding."""
        with torch.autocast(aspect_ids.device.type, enabled=False):
            pieces = tokens.unit_vectors(aspect_ids) * (aspect_ids != self.pad_token_id)[..., None]
            name = _unit(pieces.sum(1), eps=1e-6) * tokens.table.embedding_dim**0.5
            return Aspects(self.layers(name), pieces)


class EncodedAspects(nn.Module):
    """An aspect's vector as the mean of its name's states in the text's own encoder (not in the paper)."""

    def __init__(self, config: HeatConfig, tokens: TokenVectors, size: int) -> None:
        super().__init__()
        self.pad_token_id = config.pad_token_id
        self.phi = nn.Linear(tokens.size, config.hidden_size)

    def embed(self, aspect_ids: Tensor, tokens: TokenVectors) -> Aspects:
        mask = (aspect_ids != self.pad_token_id).long()
        return self.pooled(tokens(aspect_ids, mask), mask)

    def pooled(self, states: Tensor, mask: Tensor) -> Aspects:
        """From the encoder's states (N, L, E), each aspect's vector: φ, then the mean of the states."""
        with torch.autocast(states.device.type, enabled=False):
            weights = mask.to(states.dtype)[..., None]
            mean = (states * weights).sum(1) / weights.sum(1).clamp_min(1)
            vectors = torch.cat([self.phi(F.layer_norm(mean, (int(mean.shape[-1]),))), mean], -1)
            return Aspects(vectors, vectors[:, None, :1])


ASPECT_ENCODINGS: dict[str, type[AspectTable | AspectWords | EncodedAspects]] = {
    "table": AspectTable,
    "words": AspectWords,
    "encoder": EncodedAspects,
}
