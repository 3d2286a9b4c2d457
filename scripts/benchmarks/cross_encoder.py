"""The usual alternative, for timing: BERT-base on each (text, aspect) pair. Its head is untrained."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

from modeling_heat.exporting.graph import trace
from modeling_heat.inference.onnx_backend import open_session

MODEL = "google-bert/bert-base-uncased"
Contender = Callable[[list[str], list[str]], Any]


def prepare(folder: Path) -> None:
    """Save it for the stock pipeline, and as int8 ONNX with one scale a batch, which is quicker than ours."""
    model = AutoModelForSequenceClassification.from_pretrained(MODEL, num_labels=3, attn_implementation="eager")
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model.save_pretrained(folder / "torch")
    for backend in ("torch", "int8"):
        tokenizer.save_pretrained(folder / backend)
    names = ["input_ids", "attention_mask", "token_type_ids"]
    example = tokenizer(["a", "a b c"], ["d", "d"], padding=True, return_tensors="pt")
    axes = {name: {0: "pairs", 1: "tokens"} for name in names}
    graph = trace(model.eval(), {name: example[name] for name in names}, ["logits"], axes)
    quantize_dynamic(
        graph,
        folder / "int8" / "model.onnx",
        ["MatMul", "Gather"],
        per_channel=True,
        reduce_range=True,
        weight_type=QuantType.QInt8,
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT, "MatMulConstBOnly": True},
    )


def stock(folder: Path) -> Contender:
    classify = pipeline("text-classification", model=str(folder), device="cpu")
    return lambda texts, aspects: classify(
        [{"text": text, "text_pair": aspect} for text in texts for aspect in aspects], batch_size=16
    )


def tuned(folder: Path, budget: int = 768) -> Contender:
    """Our session settings, batched tokenising, and batches of equal length, so that nothing is padded."""
    session = open_session(folder / "model.onnx", "cpu")
    tokenizer = AutoTokenizer.from_pretrained(folder).backend_tokenizer

    def run(texts: list[str], aspects: list[str]) -> list[int]:
        pairs = tokenizer.encode_batch_fast([(text, aspect) for text in texts for aspect in aspects])
        lengths, labels = np.array([len(pair) for pair in pairs]), np.zeros(len(pairs), int)
        for length in np.unique(lengths):
            same = np.flatnonzero(lengths == length)
            for rows in np.array_split(same, -(-len(same) * length // budget)):
                ids, types = np.array([pairs[i].ids for i in rows]), np.array([pairs[i].type_ids for i in rows])
                feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": types}
                labels[rows] = session.run(None, feed)[0].argmax(1)
        return labels.tolist()

    return run
