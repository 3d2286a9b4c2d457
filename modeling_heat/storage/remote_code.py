"""The source files that are saved beside a model, so that it also loads where this package is not installed.

transformers wants such files side by side in one folder. They are therefore written flat, with their imports
rewritten to match. A model that was loaded from the flat files can be saved again: they are then copied as they are.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from ..errors import HeatError

_HERE = Path(__file__).parent
_PREDICTOR = (
    "errors",
    "inference/arrays",
    "inference/backend",
    "inference/batching",
    "inference/names",
    "inference/opinions",
    "inference/passages",
    "inference/predictor",
    "inference/questions",
    "inference/request_body",
    "inference/results",
    "inference/settings",
    "inference/spans",
    "inference/statements",
    "inference/verdicts",
    "language/sentences",
    "language/words",
)
TOKENIZER_CODE = ("errors", "inference/names", "storage/remote_code", "model/tokenization_heat")
EXPORT_CODE = (*_PREDICTOR, "inference/onnx_backend", "storage/handler")
CHECKPOINT_CODE = (
    *_PREDICTOR,
    *TOKENIZER_CODE,
    "storage/checkpoint",
    "storage/handler",
    "storage/upload",
    "model/configuration_heat",
    "model/embeddings_heat",
    "model/heads",
    "model/losses/equations",
    "model/modeling_heat",
    "model/losses/objective",
    "model/packing",
    "model/pretrained",
    "model/recurrence",
    "model/states",
    "model/taggers",
    "model/torch_backend",
    "hub/pipeline_heat",
)
_SIGNS_OF_A_SAVE = ("model*.safetensors", "model.onnx", "tokenizer_config.json")
_RETIRED = ("endpoint", "losses")  # saved by earlier releases

# transformers downloads only the files that the model's own file imports, and saving the model again needs them all.
_IMPORTS_OF_THE_REST = """
from .handler import EndpointHandler  # noqa: E402, F401
from .pipeline_heat import AspectSentimentPipeline  # noqa: E402, F401
"""
_IMPORT_FROM_ANOTHER_FOLDER = re.compile(r"^( *from )\.+(?:\w+\.)*(?=\w+ import)", re.MULTILINE)

_MARK = "# Written by heat-absa with each save. Delete this line to keep your changes."
_REQUIREMENTS = {
    CHECKPOINT_CODE: ("torch>=2.9", "transformers>=5.20,<6"),
    EXPORT_CODE: ("numpy>=2,<3", "onnxruntime>=1.32,<2", "tokenizers>=0.22"),
}


def _file_name(module: str) -> str:
    return f"{module.rpartition('/')[2]}.py"


def code_file_names() -> set[str]:
    """The names of the source files that a save may have written, but for `handler.py`, which may be the user's."""
    return set(map(_file_name, (*CHECKPOINT_CODE, *EXPORT_CODE, *_RETIRED))) - {"handler.py"}


def check_no_users_code(folder: Path, modules: Iterable[str] = CHECKPOINT_CODE) -> None:
    """Names such as `settings.py` are common. Where no model or tokenizer was saved before, they are the user's."""
    if any(any(folder.glob(pattern)) for pattern in _SIGNS_OF_A_SAVE):
        return
    for module in modules:
        path = folder / _file_name(module)
        is_other = path.is_file() and path.read_text(encoding="utf-8", errors="replace") != _flat_source(module)
        if is_other and path.name != "handler.py":  # `keep_users_own` keeps that one
            raise HeatError(f"Saving a model in {folder} would replace your {path.name}. Give it a folder of its own.")


def _flat_source(module: str) -> str:
    if (_HERE / "errors.py").is_file():  # this file is itself one of a saved model's
        return (_HERE / _file_name(module)).read_text(encoding="utf-8")
    source = (_HERE.parent / f"{module}.py").read_text(encoding="utf-8")
    source = _IMPORT_FROM_ANOTHER_FOLDER.sub(r"\1.", source)
    return source + _IMPORTS_OF_THE_REST if module == "model/modeling_heat" else source


def copy_code(folder: Path, modules: Iterable[str]) -> None:
    """Write one of the lists above into `folder`. A whole model also gets the list of packages that it needs."""
    for module in modules:
        (folder / _file_name(module)).write_text(_flat_source(module), encoding="utf-8")
    if requirements := _REQUIREMENTS.get(tuple(modules)):
        (folder / "requirements.txt").write_text("\n".join([_MARK, *requirements, ""]), encoding="utf-8")


def keep_users_own(staged: Path, target: Path) -> None:
    """These names are common, so a save into `target` replaces only the files that an earlier save wrote."""
    for name in ("handler.py", "requirements.txt"):
        if (target / name).is_file() and not (target / name).read_bytes().startswith(_MARK.encode()):
            (staged / name).unlink(missing_ok=True)
