"""An int8 graph that reads its large weights from the float16 checkpoint in the same folder.

ONNX Runtime converts them to int8 once, on opening the graph. So the starter's graph adds only a few hundred kilobytes.
"""

import hashlib
import json
import math
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper
from safetensors.numpy import load_file

from ..model.modeling_heat import HeatModel
from .graph import trace_graph
from .quantization import WEIGHT_LEVELS, Quantizer, rounded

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
            _fingerprint(values): (8 + header_size + header[name]["data_offsets"][0], values)
            for name, values in load_file(file).items()
            if values.dtype == np.float16
        }

    def borrowed(self, values: np.ndarray) -> str:
        """Add a tensor that points to these values in the checkpoint file, and return its name."""
        offset, stored = self.places[_fingerprint(values)]
        name = f"checkpoint/{offset}"
        if all(tensor.name != name for tensor in self.graph.initializer):
            tensor = self.graph.initializer.add(name=name, data_type=TensorProto.FLOAT16, dims=stored.shape)
            tensor.data_location = TensorProto.EXTERNAL
            for key, value in (("location", _WEIGHTS_FILE), ("offset", offset), ("length", stored.nbytes)):
                tensor.external_data.add(key=key, value=str(value))
        return name

    def matrix(self, name: str) -> tuple[str, str]:
        stored = numpy_helper.to_array(self.weights[name]).T  # a checkpoint holds (outputs, inputs)
        _, scales = rounded(stored, 1, WEIGHT_LEVELS)
        exact = self.op("Cast", self.borrowed(stored), to=TensorProto.FLOAT)
        steps, zeros = self.constant(scales[:, 0], np.float32), self.constant(np.zeros(len(scales)), np.int8)
        return self.op("Transpose", self.op("QuantizeLinear", exact, steps, zeros, axis=0)), steps

    def is_table(self, node: onnx.NodeProto) -> bool:
        return node.op_type == "Gather" and math.prod(self.shape(node.input[0])) > _SMALL

    def look_up(self, node: onnx.NodeProto) -> None:
        table, ids = node.input
        rows = self.op("Gather", self.borrowed(numpy_helper.to_array(self.weights[table])), ids)
        self.op("Cast", rows, to=TensorProto.FLOAT, output=node.output[0])


def companion_graph(folder: Path) -> bytes:
    """The graph for the checkpoint in `folder`. It holds byte offsets, so it works only with that exact file."""
    exact = trace_graph(HeatModel.from_pretrained(folder))
    return _Borrower(exact, folder / _WEIGHTS_FILE).rewritten().SerializeToString()
