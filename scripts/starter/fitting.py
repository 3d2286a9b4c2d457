"""The loop that trains the starter, and goes on after an interruption."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from modeling_heat.training.run import has_fast_bf16

from .batches import Batch
from .packing import spare_padding

ENCODER_RATE, HEAD_RATE, WARM_UP = 1e-4, 1e-3, 0.06
_SAVE_SECONDS = 300


def _save_state(path: Path, step: int, model: Any, optimizer: torch.optim.Optimizer) -> None:
    tensors = {f"model/{name}": value.clone() for name, value in model.state_dict().items()}  # cuDNN shares memory
    for index, moments in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in moments.items()}
    save_file(tensors | {"run/step": torch.tensor(step)}, path.with_suffix(".part"))
    path.with_suffix(".part").replace(path)


def _load_state(path: Path, model: Any, optimizer: torch.optim.Optimizer) -> int:
    parts: dict[str, dict[str, torch.Tensor]] = {}
    for key, tensor in load_file(path).items():
        owner, _, name = key.partition("/")
        parts.setdefault(owner, {})[name] = tensor
    model.load_state_dict(parts.pop("model"))
    step = int(parts.pop("run")["step"])
    optimizer.load_state_dict(optimizer.state_dict() | {"state": {int(index): part for index, part in parts.items()}})
    return step


def fit(model: Any, numbers: range, horizon: int, batch_of: Callable[[int], Batch], state: Path) -> None:
    """AdamW on the batches with these `numbers`. The rate rises and then falls in straight lines, to 0 at `horizon`.

    `state` is saved now and then, and at the end.
    """
    for module in model.tokens.encoder.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0  # the run is too short to need it, and it is slow on a CPU
    spare_padding(model)
    table = model.tokens.table
    table.sparse = True  # a step touches few of its rows
    words = torch.optim.SparseAdam([table.weight], betas=(0.9, 0.98))
    encoder = [value for value in model.tokens.parameters() if value is not table.weight]
    head = [value for name, value in model.named_parameters() if not name.startswith("tokens.")]
    optimizer = torch.optim.AdamW([{"params": encoder}, {"params": head}], betas=(0.9, 0.98), fused=True)
    first, steps = _load_state(state, model, optimizer) if state.is_file() else 0, len(numbers)
    saved, total = time.monotonic(), torch.zeros((), device=model.device)
    model.train()
    for step in range(first + 1, steps + 1):
        batch = {name: tensor.to(model.device) for name, tensor in batch_of(numbers[step - 1]).items()}
        share = min(step / (WARM_UP * horizon), (horizon + 1 - step) / ((1 - WARM_UP) * horizon), 1)
        rates = ENCODER_RATE, ENCODER_RATE, HEAD_RATE
        for group, rate in zip(words.param_groups + optimizer.param_groups, rates, strict=True):
            group["lr"] = share * rate
        with torch.autocast(model.device.type, torch.bfloat16, enabled=has_fast_bf16()):
            loss = model(**batch).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_([*encoder, *head], 1.0)
        words.step()
        optimizer.step()
        model.zero_grad()
        total += loss.detach()
        if step % (every := max(1, steps // 20)) == 0:
            print(f"Step {step} of {steps}, loss {total.item() / every:.3f}", file=sys.stderr)
            total.zero_()
        if step == steps or time.monotonic() - saved > _SAVE_SECONDS:
            _save_state(state, step, model, optimizer)
            saved = time.monotonic()
    model.eval()
