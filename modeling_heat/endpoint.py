"""The two files that make a saved folder an Inference Endpoint."""

import shutil
from pathlib import Path

from .handler import EndpointHandler  # noqa: F401 (remote loading fetches what it finds imported)

_MARK = "# Written by heat-absa with each save. Delete this line to keep your changes."
_REQUIREMENTS = {
    "modeling_heat": ("torch>=2.9", "transformers>=5.20,<6"),
    "onnx_backend": ("numpy>=2,<3", "onnxruntime>=1.32,<2", "tokenizers>=0.22"),
}


def write_endpoint(folder: Path, entry: str) -> None:
    """Write the handler, and the list of what an endpoint must install to run the module `entry`."""
    shutil.copyfile(Path(__file__).with_name("handler.py"), folder / "handler.py")
    (folder / "requirements.txt").write_text("\n".join([_MARK, *_REQUIREMENTS[entry], ""]), encoding="utf-8")


def keep_users_own(staged: Path, target: Path) -> None:
    """These names are common, so a save into `target` replaces only the files that an earlier one wrote."""
    for name in ("handler.py", "requirements.txt"):
        if (target / name).is_file() and not (target / name).read_bytes().startswith(_MARK.encode()):
            (staged / name).unlink(missing_ok=True)
