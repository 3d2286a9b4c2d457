"""A trained model as the package holds it: small, without code, and with its int8 graph."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file

from modeling_heat import AspectSentimentPipeline, HeatModel, HeatTokenizer
from modeling_heat.hub.loading import BUNDLED_GRAPH
from modeling_heat.inference.backend import KINDS, NO_STATEMENT
from modeling_heat.storage.checkpoint import RUN_FILE, replacing_folder

from .companion import companion_graph
from .stages import Bundle

_LEAST_VARIANCE = 0.002  # so that directions which hold only noise do not grow much


def _stored_type(name: str, weights: torch.Tensor, bundle: Bundle) -> torch.dtype:
    """8-bit floats need no scales, so transformers reads them as it does any weights."""
    is_large = name.startswith("tokens.encoder.") and weights.dim() == 2
    is_added_to_all = "position" in name or "token_type" in name
    return torch.float8_e4m3fn if bundle.in_8_bits and is_large and not is_added_to_all else torch.float16


def _whiten(model: Any, tokenizer: HeatTokenizer, texts: Sequence[str], power: float) -> None:
    """Shrink the directions that many vectors share. Vectors that lie too close together would merge unlike themes."""
    readings = AspectSentimentPipeline(model, tokenizer, device="cpu").predictor.read_fully(texts, [])
    pairs = (pair for reading in readings for pair in zip(reading.statements, reading.vectors, strict=True))
    vectors = torch.stack([torch.from_numpy(vector) for statement, vector in pairs if not statement["general"]])
    variances, directions = torch.linalg.eigh(vectors.T @ vectors / len(vectors))
    weight = model.statements.meaning.weight
    weight.data = (directions * (variances + _LEAST_VARIANCE) ** -power) @ directions.T @ weight.data


def _averaged(folders: Sequence[Path]) -> Any:
    model, *others = map(HeatModel.from_pretrained, folders)
    states = [one.state_dict() for one in (model, *others)]
    model.load_state_dict({name: torch.stack([state[name] for state in states]).mean(0) for name in states[0]})
    return model


def store(
    trained: Sequence[Path], bundle: Bundle, record: dict[str, Any], sample: Sequence[str], destination: Path
) -> None:
    """`sample` holds some training texts. The config still says to run in fp32."""
    model, tokenizer = _averaged(trained), HeatTokenizer.from_pretrained(trained[0])
    model.config.mention_threshold = bundle.mention_threshold
    model.classifier.bias.data[model.config.labels.index("neutral")] += bundle.neutral_shift
    model.statements.tags.bias.data[NO_STATEMENT + 1 + KINDS.index("request")] += bundle.request_shift
    if bundle.whitening:
        _whiten(model, tokenizer, sample, bundle.whitening)
    with replacing_folder(destination) as folder:
        model.config.architectures, model.config.dtype = [type(model).__name__], torch.float32
        model.config.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        tokenizer.plain_backend().save(str(folder / "tokenizer.json"), pretty=False)
        for code in folder.glob("*.py"):
            code.unlink()
        weights = {name: own.to("cpu", _stored_type(name, own, bundle)) for name, own in model.state_dict().items()}
        save_file(weights, folder / "model.safetensors", metadata={"format": "pt"})
        (folder / BUNDLED_GRAPH).write_bytes(companion_graph(folder))
        (folder / RUN_FILE).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
