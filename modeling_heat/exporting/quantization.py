"""Converts a graph's encoder matrices and embedding tables to int8. The small head stays in float32.

Activations get a scale for each token, so that a text's result never depends on the texts beside it. ONNX Runtime's
own dynamic quantisation has one scale for a whole batch.
"""

import copy
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

WEIGHT_LEVELS = 63  # seven bits, as x86 processors without VNNI overflow on eight
_INPUT_LEVELS, _INPUT_ZERO = 127, 128
_LARGE_TABLE = 1024  # rows


class GraphWriter:
    """Collects, in order, the nodes that will replace those of a graph."""

    def __init__(self, graph: onnx.GraphProto, prefix: str) -> None:
        self.graph, self.prefix = graph, prefix
        self.nodes: list[onnx.NodeProto] = []

    def constant(self, value: Any, dtype: Any) -> str:
        name = f"{self.prefix}/constant_{len(self.graph.initializer)}"
        self.graph.initializer.append(numpy_helper.from_array(np.asarray(value, dtype), name))
        return name

    def op(self, kind: str, *inputs: str, output: str | None = None, **attributes: Any) -> str:
        output = output or f"{self.prefix}/{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], output, **attributes))
        return output

    def finish(self) -> None:
        """Put the nodes in the graph, and drop the weights that none of them reads."""
        nodes, used = copy.deepcopy(self.nodes), {name for node in self.nodes for name in node.input}
        del self.graph.node[:]
        self.graph.node.extend(nodes)
        for tensor in [tensor for tensor in self.graph.initializer if tensor.name not in used]:
            self.graph.initializer.remove(tensor)


def rounded(weights: np.ndarray, axis: int, levels: int) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers within ±`levels`, and the scales that restore them: one for each line along `axis`."""
    scales = np.maximum(np.abs(weights).max(axis, keepdims=True), 1e-8) / np.float32(levels)
    return np.rint(weights / scales).astype(np.int8), scales


class Quantizer(GraphWriter):
    def __init__(self, exact: onnx.ModelProto) -> None:
        self.model = copy.deepcopy(exact)
        super().__init__(self.model.graph, "int8")
        self.weights = {tensor.name: tensor for tensor in self.graph.initializer}
        self.rows: dict[str, tuple[str, str]] = {}  # queries, keys and values share their input

    def matrix(self, name: str) -> tuple[str, str]:
        """A matrix (inputs, outputs) as whole numbers, and a scale for each output."""
        whole, scales = rounded(numpy_helper.to_array(self.weights[name]), 0, WEIGHT_LEVELS)
        return self.constant(whole, np.int8), self.constant(scales[0], np.float32)

    def product(self, node: onnx.NodeProto) -> None:
        inputs, weights = node.input
        width, outputs = self.weights[weights].dims
        if inputs not in self.rows:
            rows = self.op("Reshape", inputs, self.constant([-1, width], np.int64))
            last = self.constant([1], np.int64)
            largest = self.op("Max", self.op("ReduceMax", rows, last), self.op("Neg", self.op("ReduceMin", rows, last)))
            step = self.op("Mul", largest, self.constant(1 / _INPUT_LEVELS, np.float32))
            step = self.op("Add", step, self.constant(1e-12, np.float32))  # (rows, 1)
            steps = self.op("Reshape", step, self.constant([-1], np.int64))
            zeros = self.op("Expand", self.constant(_INPUT_ZERO, np.uint8), self.op("Shape", steps))
            self.rows[inputs] = self.op("QuantizeLinear", rows, steps, zeros, axis=0), step
        whole, step = self.rows[inputs]
        matrix, scales = self.matrix(weights)
        one, zero = self.constant(1, np.float32), self.constant(_INPUT_ZERO, np.uint8)
        product = self.op("MatMulIntegerToFloat", whole, matrix, one, scales, zero, domain="com.microsoft")
        shape = self.op("Concat", self.op("Shape", inputs, end=-1), self.constant([outputs], np.int64), axis=0)
        self.op("Reshape", self.op("Mul", product, step), shape, output=node.output[0])

    def look_up(self, node: onnx.NodeProto) -> None:
        table, ids = node.input
        whole, scales = rounded(numpy_helper.to_array(self.weights[table]), 1, _INPUT_LEVELS)
        if table not in self.rows:
            self.rows[table] = self.constant(whole, np.int8), self.constant(scales, np.float32)
        rows, row_scales = (self.op("Gather", part, ids) for part in self.rows[table])
        self.op("Mul", self.op("Cast", rows, to=onnx.TensorProto.FLOAT), row_scales, output=node.output[0])

    def shape(self, name: str) -> list[int]:
        """The shape of the weight with this name; empty if it is not a weight."""
        return list(self.weights[name].dims) if name in self.weights else []

    def is_table(self, node: onnx.NodeProto) -> bool:
        return node.op_type == "Gather" and len(shape := self.shape(node.input[0])) == 2 and shape[0] > _LARGE_TABLE

    def is_product(self, node: onnx.NodeProto, careful: bool) -> bool:
        if node.op_type != "MatMul" or "/encoder/" not in node.name or len(shape := self.shape(node.input[1])) != 2:
            return False
        inputs, outputs = shape
        return not (careful and inputs > outputs)

    def rewritten(self, careful: bool = False) -> onnx.ModelProto:
        for node in self.graph.node:
            if self.is_product(node, careful):
                self.product(node)
            elif self.is_table(node):
                self.look_up(node)
            else:
                self.nodes.append(node)
        self.finish()
        if any(node.domain for node in self.graph.node):
            self.model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
            helper.set_model_props(self.model, {"backend": "int8"})
        return self.model


def quantized(exact: onnx.ModelProto, careful: bool = False) -> onnx.ModelProto:
    """A copy of the graph in int8.

    With `careful`, the last matrix of each feed-forward layer stays in float32. In RoBERTa its input has a few
    huge values, which would make the rest round to zero.
    """
    return Quantizer(exact).rewritten(careful)
