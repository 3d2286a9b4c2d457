"""A BERT encoder run on its batch's real tokens alone. On a CPU, padding would take most of the training time."""

import math
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

_LENGTH_RATIO = 2.0  # between the longest and the shortest of the texts that attend in one product
_ROWS = 64  # matrices grow by this many rows at a time, as each new shape is compiled anew


def packed_states(encoder: Any, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
    mask, heads = attention_mask.bool(), encoder.config.num_attention_heads
    place = (mask.flatten().cumsum(0) - 1).view(mask.shape)  # each token's row; padding repeats a real one
    lengths, order = mask.sum(1).sort(descending=True)
    sizes = (lengths.log() / math.log(_LENGTH_RATIO)).long().unique_consecutive(return_counts=True)[1].tolist()
    groups = [(rows, int(own[0])) for rows, own in zip(order.split(sizes), lengths.split(sizes), strict=True)]
    spread = torch.cat([place[rows, :width].flatten() for rows, width in groups])
    is_real = torch.cat([mask[rows, :width].flatten() for rows, width in groups])
    filler = (0, -int(mask.sum()) % _ROWS)
    gather = F.pad(is_real.nonzero()[:, 0][spread[is_real].argsort()], filler)

    ids, positions = F.pad(input_ids[mask], filler), F.pad(mask.nonzero()[:, 1], filler)
    states = encoder.embeddings(
        input_ids=ids[None], token_type_ids=torch.zeros_like(ids)[None], position_ids=positions[None]
    )[0]
    for layer in encoder.encoder.layer:
        attention = layer.attention.self
        projected = torch.cat([attention.query(states), attention.key(states), attention.value(states)], -1)
        parts = projected.index_select(0, spread).float().split([len(rows) * width for rows, width in groups])
        attended = []
        with torch.autocast("cpu", enabled=False):
            for part, (rows, width) in zip(parts, groups, strict=True):
                query, key, value = part.view(len(rows), width, 3, heads, -1).permute(2, 0, 3, 1, 4).contiguous()
                scores = query @ key.transpose(2, 3) * query.shape[-1] ** -0.5
                weights = scores.masked_fill(~mask[rows, None, None, :width], -torch.inf).softmax(-1)
                attended.append((weights @ value).transpose(1, 2).flatten(0, 1).flatten(1))
        states = layer.attention.output(torch.cat(attended).index_select(0, gather), states)
        states = layer.output(layer.intermediate(states), states)
    return F.embedding(place, states.float())


def spare_padding(model: Any) -> None:
    if model.device.type == "cpu":
        model.tokens.forward = partial(packed_states, model.tokens.encoder)
