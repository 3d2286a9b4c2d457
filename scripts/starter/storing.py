"""A trained model as the package holds it: small, without code, and with its int8 graph."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file

from modeling_heat import HeatModel, HeatTokenizer
from modeling_heat.hub.loading import BUNDLED_GRAPH
from modeling_heat.storage.checkpoint import RUN_FILE, replacing_folder

from .companion import companion_graph
from .stages import Bundle


def _stored_type(name: str, weights: torch.Tensor, bundle: Bundle) -> torch.dtype:
    """8-bit floats need no scales, so transformers reads them as it does any weights."""
    is_large = name.startswith("tokens.encoder.") and weights.dim() == 2
    is_added_to_all = "position" in name or "token_type" in name
    return torch.float8_e4m3fn if bundle.in_8_bits and is_large and not is_added_to_all else torch.float16


def store(trained: Path, bundle: Bundle, record: dict[str, Any], destination: Path) -> None:
    """The config still says to run in fp32."""
    model, tokenizer = HeatModel.from_pretrained(trained), HeatTokenizer.from_pretrained(trained)
    model.config.mention_threshold = bundle.mention_threshold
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
