"""Several GRUs over one padded batch, stepped together."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

_HOLD = 1e4  # saturates an update gate, so that the state passes through the step unchanged


class ParallelGRUs(nn.ModuleList):
    """GRUs with separate weights that read the same input.

    Each gives what `nn.GRU` gives on packed sequences. On a CPU, a small GRU's time goes on calling
    operations rather than on arithmetic, so all GRUs and directions share one batched call per operation.
    """

    def __init__(self, count: int, input_size: int, hidden_size: int, bidirectional: bool) -> None:
        super().__init__(
            nn.GRU(input_size, hidden_size, batch_first=True, bidirectional=bidirectional) for _ in range(count)
        )
        self.hidden_size = hidden_size
        self.directions = ("", "_reverse") if bidirectional else ("",)

    def stacked(self, name: str) -> Tensor:
        """One kind of weight, such as `weight_ih`, for each of the G directions of all GRUs."""
        return torch.stack([getattr(gru, f"{name}_l0{suffix}") for gru in self for suffix in self.directions])

    def forward(self, x: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        """From x (B, T, E) and mask (B, T), each GRU's states (B, T, directions × d), zero on padding."""
        if x.is_cuda:
            return self._packed(x, mask)
        (batch, length, _), d = x.shape, self.hidden_size
        gates = F.linear(x, self.stacked("weight_ih").flatten(0, 1), self.stacked("bias_ih").flatten())
        hold = x.new_zeros(3, d)
        hold[1] = _HOLD
        gates = gates.view(batch, length, -1, 3 * d) + (~mask)[:, :, None, None] * hold.flatten()
        gates = self._turn(gates.permute(1, 2, 0, 3))  # (T, G, B, 3d)

        weight, bias = self.stacked("weight_hh").transpose(1, 2), self.stacked("bias_hh")[:, None]
        state, states = x.new_zeros(gates.shape[1], batch, d), []
        for input_gates, input_new in zip(*(part.unbind() for part in gates.split(2 * d, -1)), strict=True):
            state_gates, state_new = torch.baddbmm(bias, state, weight).split(2 * d, -1)
            reset, update = torch.sigmoid(input_gates + state_gates).chunk(2, -1)
            state = torch.lerp(torch.tanh(torch.addcmul(input_new, reset, state_new)), state, update)
            states.append(state)
        joined = self._turn(torch.stack(states)).permute(2, 0, 1, 3).reshape(batch, length, len(self), -1)
        return (joined * mask[:, :, None, None]).unbind(2)

    def _packed(self, x: Tensor, mask: Tensor) -> tuple[Tensor, ...]:
        """On a GPU, cuDNN runs all of a GRU's steps in one call."""
        packed = pack_padded_sequence(x, mask.sum(1).clamp_min(1).cpu(), batch_first=True, enforce_sorted=False)
        return tuple(pad_packed_sequence(gru(packed)[0], batch_first=True, total_length=x.shape[1])[0] for gru in self)

    def _turn(self, steps: Tensor) -> Tensor:
        """Reverse time for the backward directions of (T, G, B, ·)."""
        if len(self.directions) == 1:
            return steps
        forward, backward = steps.unflatten(1, (-1, 2)).unbind(2)
        return torch.stack([forward, backward.flip(0)], 2).flatten(1, 2)
