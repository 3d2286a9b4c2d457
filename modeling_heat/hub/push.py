"""`heat-absa push`: choosing the files to upload, and explaining a refusal. `storage/upload.py` does the upload."""

import shlex
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import CommitOperationAdd, HfApi, get_token
from huggingface_hub.utils import HFValidationError, validate_repo_id

from ..errors import HeatError
from ..storage.checkpoint import CARD_FILE, ONNX_FILE, RUN_FILE
from ..storage.folders import ModelName, model_folder
from ..storage.remote_code import CHECKPOINT_CODE, EXPORT_CODE, copy_code
from ..storage.upload import open_repository, upload_folder
from .card import PLACEHOLDER, write_card
from .loading import load

# Only these leave the machine, whatever else the folder holds.
_UPLOADED = (
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "model*.safetensors",
    "model.safetensors.index.json",
    ONNX_FILE,
    RUN_FILE,
)


class Pushed(NamedTuple):
    files: dict[str, int]  # sizes in bytes
    url: str | None  # of the commit; None in a dry run


@dataclass(frozen=True)
class Destination:
    repo_id: str
    private: bool = False
    revision: str | None = None
    dry_run: bool = False
    token: str | None = field(default=None, repr=False)

    def prepare(self) -> str:
        """Make sure that we may write to the repository, creating it if need be. Returns its full id."""
        try:
            validate_repo_id(self.repo_id)
        except HFValidationError as error:
            raise HeatError(f"{self.repo_id!r} is not a Hub id. Give one such as your-name/your-model.") from error
        if self.dry_run:
            return self.repo_id
        if not (self.token or get_token()):
            raise HeatError("There is no Hugging Face token. Run `hf auth login`, or set HF_TOKEN to a write token.")
        api = HfApi(token=self.token)
        try:
            repo_id = open_repository(api, self.repo_id, self.private or None, self.revision)
            # This asks how a file would be uploaded, which needs write access and uploads nothing.
            api.preupload_lfs_files(repo_id, [CommitOperationAdd(CARD_FILE, b"-")], revision=self.revision)
        except HeatError:
            raise
        except Exception as error:  # the client's network errors share no base class with its others
            refused = getattr(getattr(error, "response", None), "status_code", None) in (401, 403)
            fix = "Use a token with write permission there." if refused else "Check the name and the connection."
            raise HeatError(f"The Hub does not let us write to {self.repo_id} ({_reason(error)}). {fix}") from error
        return repo_id

    def upload(self, model: ModelName) -> Pushed:
        source = model_folder(model)
        load(source, device="cpu")  # a damaged model must not be uploaded
        repo_id = self.prepare()
        with tempfile.TemporaryDirectory() as scratch:
            _stage(source, folder := Path(scratch), repo_id)
            sizes = {file.name: file.stat().st_size for file in sorted(folder.iterdir())}
            if self.dry_run:
                return Pushed(sizes, None)
            try:
                commit = upload_folder(folder, repo_id, token=self.token, revision=self.revision)
            except Exception as error:
                retry = ["heat-absa", "push", "--model", str(model or source), "--repo_id", repo_id]
                retry += ["--private"] * self.private + (["--revision", self.revision] if self.revision else [])
                raise HeatError(
                    f"The upload failed ({_reason(error)}). The local model is intact. To retry: {shlex.join(retry)}"
                ) from error
        return Pushed(sizes, commit.commit_url)


def _reason(error: Exception) -> str:
    """The Hub's own words, where it gave any. For a card that it refuses, they take several lines."""
    return " ".join((getattr(error, "server_message", None) or str(error)).split()) or type(error).__name__


def _stage(source: Path, folder: Path, repo_id: str) -> None:
    for pattern in _UPLOADED:
        for file in source.glob(pattern):
            shutil.copyfile(file, folder / file.name)
    copy_code(folder, CHECKPOINT_CODE)
    if (folder / ONNX_FILE).is_file():
        copy_code(folder, EXPORT_CODE)
    if (card := source / CARD_FILE).is_file():  # the user may have edited it
        text = card.read_text(encoding="utf-8").replace(PLACEHOLDER, repo_id)
        text = text.replace(f"name: {PLACEHOLDER.partition('/')[2]}\n", f"name: {repo_id.rpartition('/')[2]}\n")
        (folder / card.name).write_text(text, encoding="utf-8")
    else:
        write_card(folder, repo_id)
