# Written by heat-absa with each save. Delete this line to keep your changes.
"""Runs the model in this folder from a program that does not have heat-absa installed.

A checkpoint needs torch and transformers. An export needs onnxruntime, tokenizers and numpy.
"""

import os
import sys
import uuid
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # transformers reads these lines to learn which other files to download
    from ..inference.predictor import BasePredictor
    from ..inference.request_body import RequestBody

_HERE = Path(__file__).absolute().parent  # not resolved: in the Hub's cache, each file links to another place

# The files beside this one use relative imports, so they have to be loaded as a package. Its name is random, so that
# it clashes neither with an installed heat-absa nor with another model's folder.
_PACKAGE = ModuleSpec(f"_heat_{uuid.uuid4().hex}", None)
_PACKAGE.submodule_search_locations = [str(_HERE)]


def _sibling(name: str) -> Any:
    sys.modules.setdefault(_PACKAGE.name, module_from_spec(_PACKAGE))
    return import_module(f".{name}", _PACKAGE.name)


def _open(folder: Path) -> "BasePredictor":
    if (folder / "model.onnx").is_file():
        return _sibling("onnx_backend").open_export(folder)
    model = _sibling("modeling_heat").HeatModel.from_pretrained(folder)
    tokenizer = _sibling("tokenization_heat").HeatTokenizer.from_pretrained(folder, config=model.config)
    return _sibling("pipeline_heat").AspectSentimentPipeline(model, tokenizer).predictor


class EndpointHandler:
    """Answers request bodies with the model in `path`, by default this file's folder."""

    def __init__(self, path: str | os.PathLike[str] = "") -> None:
        self.predictor = _open(Path(path or _HERE))
        self._read_body = _sibling("request_body").read_body

    def __call__(self, data: Any) -> Any:
        """What the pipeline returns for `{"inputs": ..., "parameters": {...}}`, or for a text alone."""
        body: RequestBody = self._read_body(data)
        return self.predictor(body.inputs, **body.parameters)
