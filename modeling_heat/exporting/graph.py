"""A HEAT model as one ONNX graph, for any batch size, text length and number of aspects.

The predictor runs the graph once to embed the aspects, and then on each batch of texts with those vectors.
With the `table` and `words` encodings, aspects go in through `aspect_ids`. With `encoder`, they go in as texts, so
that the graph holds the encoder only once. A model that reads statements also accepts its encoder's states from an
earlier run in place of a text.
"""

import copy
import inspect
import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from ..errors import HeatError
from ..inference.backend import Inputs
from ..model.modeling_heat import HeatModel
from ..model.recurrence import ParallelGRUs
from ..model.states import Aspects, Pairs

OPSET = 20
MAX_BYTES = 2_000_000_000  # of one ONNX file
_INPUTS = ("aspect_ids", *Aspects._fields, *Inputs._fields, "kept_mask", "encodes")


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

        biases = torch.cat([reordered("bias_ih"), reordered("bias_hh")], 1)
        by_gru = (stacked.chunk(len(grus)) for stacked in (reordered("weight_ih"), reordered("weight_hh"), biases))
        self.weights = [[weight.clone() for weight in gru] for gru in zip(*by_gru, strict=True)]

    def forward(self, x: Tensor, mask: Tensor) -> list[Tensor]:
        steps, lengths = x.transpose(0, 1), mask.long().sum(1).int()
        shape = x.shape[0], x.shape[1], self.size * (1 + self.both)
        return [
            _GRUOperator.apply(steps, *gru, lengths, self.size, self.both).permute(2, 0, 1, 3).reshape(shape)
            for gru in self.weights
        ]


class _Graph(nn.Module):
    def __init__(self, model: HeatModel) -> None:
        super().__init__()
        self.model: Any = copy.deepcopy(model).cpu().float().requires_grad_(False)
        self.model.grus = _ExportedGRUs(self.model.grus)
        tokens = self.model.tokens
        if tokens.encoder is not None:
            tokens.encoder.set_attn_implementation("eager")  # exports to fewer operators
        if tokens.static is not None and (tokens.encoder is not None or model.config.aspect_encoding != "words"):
            # Only the projection reads this table, so it can be applied ahead of time.
            tokens.static = nn.Embedding.from_pretrained(tokens.projection(tokens.static.weight))
            tokens.projection = nn.Identity()

    def outputs(self, vectors: Tensor, pieces: Tensor, aspect_ids: Tensor, **batch: Tensor) -> dict[str, Tensor]:
        ids, mask = batch["input_ids"], batch["attention_mask"]
        tokens = self.model.tokens(ids, mask)
        if self.model.statements is not None:  # the unused input, text or kept states, is one token that broadcasts
            tokens, mask = batch["encodes"] * tokens + batch["kept_states"], mask * batch["kept_mask"]
        texts = self.model.encode(ids, mask, tokens)
        if self.model.config.aspect_encoding == "encoder":
            embedded = self.model.aspects.pooled(texts.tokens, mask)
        else:
            embedded = self.model.embed_aspects(aspect_ids)
        pairs = Pairs(batch["text_index"], batch["aspect_index"])
        answers = self.model.answer(texts, Aspects(vectors, pieces), pairs, batch["spans"], batch["floor"])
        return {f"embedded_{name}": part for name, part in embedded._asdict().items()} | answers

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.outputs(**dict(zip(_INPUTS, inputs, strict=True))).values())


@contextmanager
def _quietly() -> Iterator[None]:
    """Hide the exporter's warnings about every traced shape. The export is checked against PyTorch afterwards."""
    level = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(level)


def trace(module: nn.Module, examples: dict[str, Tensor], outputs: list[str], axes: dict[str, Any]) -> onnx.ModelProto:
    # The tracing exporter is used as it is quick, and allows ONNX's own GRU and a varying number of judged pairs.
    if "dynamo" not in inspect.signature(torch.onnx.export).parameters or not hasattr(torch.onnx, "utils"):
        raise HeatError(f"torch {torch.__version__} lacks the tracing ONNX exporter. Export with torch 2.9 to 2.14.")
    file = io.BytesIO()
    with _quietly():
        torch.onnx.export(
            module,
            tuple(examples.values()),
            file,  # type: ignore[arg-type]
            input_names=list(examples),
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=OPSET,
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())


def trace_graph(model: HeatModel) -> onnx.ModelProto:
    if 4 * model.num_parameters() > MAX_BYTES:
        raise HeatError("The model is over ONNX's limit of 2 GB. Run it with the torch backend.")
    graph = _Graph(model).eval()
    by_words = model.config.aspect_encoding != "table"
    aspect_ids = torch.full((4, 2), model.config.vocab_size - 1) if by_words else torch.zeros(4, dtype=torch.long)
    vectors, pieces = graph.model.embed_aspects(aspect_ids)
    mask = (torch.arange(7) < torch.tensor([[7], [5], [3]])).long()
    pair, tokens, kept = {0: "pairs"}, {0: "texts", 1: "tokens"}, {0: "kept_texts", 1: "kept_tokens"}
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
        "kept_states": (torch.zeros(*mask.shape, model.tokens.size), kept),
        "kept_mask": (mask.clone(), kept),
        "encodes": (torch.ones(1), {}),
    }
    examples = {name: example for name, (example, _) in inputs.items()}
    outputs = graph.outputs(**examples)
    axes = {name: free for name, (_, free) in inputs.items()}
    axes |= {name: {axis: f"{name}_{axis}" for axis in range(output.dim())} for name, output in outputs.items()}
    return trace(graph, examples, list(outputs), axes)
