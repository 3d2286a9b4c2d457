"""Several short texts in each row of an encoder's batch, so that training spends no time on padding."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

_WIDTH_STEP = 16  # row widths are multiples of this, as a CPU compiles its kernels again for each new shape


def packed_states(encoder: Any, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
    """The states (B, T, E) that the encoder gives for these texts. A mask keeps the texts of a row apart."""
    mask = attention_mask.bool()
    lengths = mask.sum(1).tolist()
    width = -(-max(lengths) // _WIDTH_STEP) * _WIDTH_STEP
    filled: list[int] = []
    starts = [0] * len(lengths)
    for text in sorted(range(len(lengths)), key=lambda text: -lengths[text]):
        row = next((row for row, used in enumerate(filled) if used + lengths[text] <= width), len(filled))
        if row == len(filled):
            filled.append(0)
        starts[text] = row * width + filled[row]
        filled[row] += lengths[text]

    text_of_token, position = mask.nonzero().unbind(1)
    place = input_ids.new_tensor(starts)[text_of_token] + position

    def packed(values: Tensor, filler: int) -> Tensor:
        return values.new_full((len(filled) * width,), filler).index_copy(0, place, values).view(-1, width)

    owner = packed(text_of_token, -1)
    apart = torch.where(owner[:, None, :, None] == owner[:, None, None, :], 0.0, -1e4)
    first_position = getattr(encoder.embeddings, "padding_idx", -1) + 1  # RoBERTa and MPNet count from there
    states = encoder(
        input_ids=packed(input_ids[mask], 0), attention_mask=apart, position_ids=packed(position + first_position, 0)
    ).last_hidden_state
    return F.embedding(torch.zeros_like(input_ids).masked_scatter(mask, place), states.flatten(0, 1))
