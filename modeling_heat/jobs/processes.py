"""The processes that `accelerate launch` starts. A single one needs neither accelerate nor torch."""

import os
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from ..storage.folders import ModelName, model_folder

Value = TypeVar("Value")


class Processes(NamedTuple):
    rank: int = 0
    size: int = 1
    device: str | None = None  # the one named for all, or else the GPU that the launcher gives this process
    device_is_named: bool = True

    @classmethod
    def join(cls, device: str | None, backend: str | None) -> "Processes":
        if int(os.environ.get("WORLD_SIZE", "1")) == 1:
            return cls(device=device)
        import torch
        from accelerate import PartialState

        state = PartialState(cpu=device == "cpu" or backend == "int8" or not torch.accelerator.is_available())
        own = "cpu" if state.device.type == "cpu" else str(state.device)
        place = own if device in (None, state.device.type) else device
        return cls(state.process_index, state.num_processes, place, device is not None)

    def device_for(self, model: ModelName, backend: str | None) -> str | None:
        """This process's device. Unasked, a GPU is not forced on an ONNX Runtime that cannot use one."""
        if self.device_is_named:
            return self.device
        from ..inference.onnx_backend import has_cuda
        from ..storage.checkpoint import ONNX_FILE

        runs_onnx = backend == "onnx" or (model_folder(model) / ONNX_FILE).is_file()
        return "cpu" if runs_onnx and not has_cuda() else self.device

    @property
    def is_first(self) -> bool:
        return self.rank == 0

    def from_first(self, work: Callable[[], Value]) -> Value:
        """What the first process gets from `work`, in all of them."""
        if self.size == 1:
            return work()
        from accelerate.utils import broadcast_object_list

        return broadcast_object_list([work() if self.is_first else None])[0]

    def gathered(self, items: list[Value]) -> list[Value]:
        if self.size == 1:
            return items
        from accelerate.utils import gather_object

        return gather_object(items)
