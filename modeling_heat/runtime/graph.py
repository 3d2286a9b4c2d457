"""A HEAT model as one ONNX graph with free batch, length and aspect counts.

The graph has two unconnected halves that share the embedding table: `aspect_ids` to the aspects'
vectors, run once per call; and texts with those vectors to answers, run for each batch.
"""

import copy
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from ..errors import HeatError
from ..modeling_heat import Answers, Aspects, HeatModel
from ..recurrence import ParallelGRUs

OPSET = 20
MAX_BYTES = 2_000_000_000  # of one ONNX file
ASPECT_OUTPUTS = [f"embedded_{name}" for name in Aspects._fields]
ANSWER_OUTPUTS = list(Answers._fields)


class _GRUOperator(torch.autograd.Function):
    """ONNX's GRU, which takes each text's length and so needs no packing or sorting."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, w: Tensor, r: Tensor, b: Tensor, lengths: Tensor, size: int, both: bool) -> Tensor:
        return x.new_zeros(x.shape[0], w.shape[0], x.shape[1], size)  # tracing needs the shape alone

    @staticmethod
    def symbolic(graph: Any, x: Any, w: Any, r: Any, b: Any, lengths: Any, size: int, both: bool) -> Any:
        direction = "bidirectional" if both else "forward"
        return graph.op("GRU", x, w, r, b, lengths, hidden_size_i=size, direction_s=direction, linear_before_reset_i=1)


class _ExportedGRUs(nn.Module):
    def __init__(self, grus: ParallelGRUs) -> None:
        super().__init__()
        self.size, self.both = grus.hidden_size, len(grus.directions) == 2

        def reordered(name: str) -> Tensor:
            reset, update, new = grus.stacked(name).detach().chunk(3, 1)
            return torch.cat([update, reset, new], 1)

        tensors = (
            reordered("weight_ih"),
            reordered("weight_hh"),
            torch.cat([*map(reordered, ("bias_ih", "bias_hh"))], 1),
        )
        self.weights = [
            [weight.clone() for weight in gru] for gru in zip(*(one.chunk(len(grus)) for one in tensors), strict=True)
        ]

    def forward(self, x: Tensor, mask: Tensor) -> list[Tensor]:
        steps, lengths = x.transpose(0, 1), mask.long().sum(1).int()
        states = [_GRUOperator.apply(steps, *gru, lengths, self.size, self.both) for gru in self.weights]
        return [one.permute(2, 0, 1, 3).reshape(x.shape[0], x.shape[1], self.size * (1 + self.both)) for one in states]


class _Graph(nn.Module):
    def __init__(self, model: HeatModel) -> None:
        super().__init__()
        self.model: Any = copy.deepcopy(model).cpu().float().requires_grad_(False)
        self.model.grus = _ExportedGRUs(self.model.grus)
        tokens = self.model.tokens
        if tokens.encoder is not None:
            tokens.encoder.set_attn_implementation("eager")  # exports to fewer operators
        if tokens.static is not None and (tokens.encoder is not None or model.config.aspect_encoding == "table"):
            # Nothing else reads this table, so it can be projected once and for all.
            tokens.static = nn.Embedding.from_pretrained(tokens.projection(tokens.static.weight))
            tokens.projection = nn.Identity()

    def forward(self, aspect_ids: Tensor, vectors: Tensor, pieces: Tensor, *batch: Tensor) -> tuple[Tensor, ...]:
        answers = self.model.answer(*batch[:2], Aspects(vectors, pieces), *batch[2:])
        return (*self.model.embed_aspects(aspect_ids), *answers)


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter warns about every traced shape. What counts is the check against PyTorch."""
    level = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(level)


def write_graph(model: HeatModel, path: Path) -> None:
    if 4 * model.num_parameters() > MAX_BYTES:
        raise HeatError("The model is over ONNX's limit of 2 GB. Run it with the torch backend.")
    graph = _Graph(model).eval()
    by_words = model.config.aspect_encoding == "words"
    aspect_ids = torch.full((4, 2), model.config.vocab_size - 1) if by_words else torch.zeros(4, dtype=torch.long)
    vectors, pieces = graph.model.embed_aspects(aspect_ids)
    mask = (torch.arange(7) < torch.tensor([[7], [5], [3]])).long()
    pair, tokens = {0: "pairs"}, {0: "texts", 1: "tokens"}
    inputs = {
        "aspect_ids": (aspect_ids, {0: "names", 1: "name_tokens"} if by_words else {0: "names"}),
        "vectors": (vectors, {0: "aspects"}),
        "pieces": (pieces, {0: "aspects", 1: "pieces"}),
        "input_ids": (mask * (model.config.vocab_size - 1), tokens),
        "attention_mask": (mask, tokens),
        "text_index": (torch.tensor([0, 0, 1, 1, 2]), pair),
        "aspect_index": (torch.tensor([0, 1, 2, 3, 0]), pair),
        "spans": (torch.tensor([[0, 3]] * 5), pair),
        "floor": (torch.full((5,), -torch.inf), pair),
    }
    outputs = ASPECT_OUTPUTS + ANSWER_OUTPUTS
    axes = {name: free for name, (_, free) in inputs.items()}
    ranks = (2, 3, 1, 1, 2, 2, 2)
    axes |= {name: {axis: f"{name}_{axis}" for axis in range(rank)} for name, rank in zip(outputs, ranks, strict=True)}
    with _quietly():
        torch.onnx.export(
            graph,
            tuple(example for example, _ in inputs.values()),
            path,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=OPSET,
            dynamo=False,  # the tracer takes a data-dependent number of judged pairs, and takes seconds
        )


def quantize_graph(proto: onnx.ModelProto, path: Path, careful: bool = False) -> None:
    """Write the graph with the encoder's matrices and the embedding tables as int8. The small head stays exact.

    With `careful`, the matrix that ends each feed-forward layer stays exact too. In RoBERTa its input has a few
    huge values, beside which the rest would round to zero.
    """
    sizes = {tensor.name: tensor.dims for tensor in proto.graph.initializer}

    def wanted(node: onnx.NodeProto) -> bool:
        if node.op_type == "MatMul" and "/encoder/" in node.name and (size := sizes.get(node.input[1])):
            return not (careful and size[0] > size[-1])
        return node.op_type == "Gather" and sizes.get(node.input[0], [0])[0] > 1024

    if not (nodes := [node.name for node in proto.graph.node if wanted(node)]):
        return
    with _quietly():
        # Seven bits of weight, as x86 processors without VNNI overflow on eight.
        quantize_dynamic(
            copy.deepcopy(proto),
            path,
            ["MatMul", "Gather"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
            nodes_to_quantize=nodes,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
