"""An int8 graph that reads its large weights from the float16 or float8 checkpoint in the same folder.

ONNX Runtime converts them to int8 once, on opening the graph. So a bundled model's graph adds only two megabytes.
"""

import hashlib
import json
import math
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, numpy_helper
from safetensors.torch import load_file

from modeling_heat.exporting.graph import trace_graph
from modeling_heat.exporting.quantization import WEIGHT_LEVELS, Quantizer, rounded
from modeling_heat.model.modeling_heat import HeatModel

_WEIGHTS_FILE = "model.safetensors"
_SMALL = 20_000  # numbers; a smaller weight is simply copied


def _fingerprint(values: np.ndarray) -> bytes:
    return hashlib.sha256(values.astype(np.float16).tobytes()).digest()


class _Borrower(Quantizer):
    def __init__(self, exact: onnx.ModelProto, file: Path) -> None:
        super().__init__(exact)
        with file.open("rb") as stream:
            header_size = int.from_bytes(stream.read(8), "little")
            header = json.loads(stream.read(header_size))
        self.places = {
            _fingerprint(values.half().numpy()): (8 + header_size + header[name]["data_offsets"][0], values)
            for name, values in load_file(file).items()
        }

    def borrowed(self, values: np.ndarray, rows: str | None = None, output: str | None = None) -> str:
        """These values, or some `rows` of them, read from the checkpoint file as float32."""
        offset, stored = self.places[_fingerprint(values)]
        name, is_float8 = f"checkpoint/{offset}", stored.dtype == torch.float8_e4m3fn
        if all(tensor.name != name for tensor in self.graph.initializer):
            data_type = TensorProto.UINT8 if is_float8 else TensorProto.FLOAT16
            tensor = self.graph.initializer.add(name=name, data_type=data_type, dims=stored.shape)
            tensor.data_location = TensorProto.EXTERNAL
            for key, value in (("location", _WEIGHTS_FILE), ("offset", offset), ("length", stored.nbytes)):
                tensor.external_data.add(key=key, value=str(value))
        picked = name if rows is None else self.op("Gather", name, rows)
        if not is_float8:
            return self.op("Cast", picked, to=TensorProto.FLOAT, output=output)
        # ONNX cannot gather float8, so each byte is looked up in a table of the 256 values.
        meanings = self.constant(torch.arange(256, dtype=torch.uint8).view(stored.dtype).float(), np.float32)
        return self.op("Gather", meanings, self.op("Cast", picked, to=TensorProto.INT32), output=output)

    def matrix(self, name: str) -> tuple[str, str]:
        stored = numpy_helper.to_array(self.weights[name]).T  # a checkpoint holds (outputs, inputs)
        _, scales = rounded(stored, 1, WEIGHT_LEVELS)
        exact = self.borrowed(stored)
        steps, zeros = self.constant(scales[:, 0], np.float32), self.constant(np.zeros(len(scales)), np.int8)
        return self.op("Transpose", self.op("QuantizeLinear", exact, steps, zeros, axis=0)), steps

    def is_table(self, node: onnx.NodeProto) -> bool:
        return node.op_type == "Gather" and math.prod(self.shape(node.input[0])) > _SMALL

    def look_up(self, node: onnx.NodeProto) -> None:
        table, ids = node.input
        self.borrowed(numpy_helper.to_array(self.weights[table]), ids, node.output[0])


def companion_graph(folder: Path) -> bytes:
    """The graph for the checkpoint in `folder`. It holds byte offsets, so it works only with that exact file."""
    exact = trace_graph(HeatModel.from_pretrained(folder))
    return _Borrower(exact, folder / _WEIGHTS_FILE).rewritten().SerializeToString()
