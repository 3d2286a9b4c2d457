"""Uploading a model to the Hub in one commit."""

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
from .card import PLACEHOLDER, write_card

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

    def prepare(self) -> HfApi:
        """Create the repository and its branch if need be, and make sure that we may write there."""
        try:
            validate_repo_id(self.repo_id)
        except HFValidationError as error:
            raise HeatError(f"{self.repo_id!r} is not a Hub id. Give one such as your-name/your-model.") from error
        api = HfApi(token=self.token)
        if self.dry_run:
            return api
        if not (self.token or get_token()):
            raise HeatError("There is no Hugging Face token. Run `hf auth login`, or set HF_TOKEN to a write token.")
        try:
            repo_id = api.create_repo(self.repo_id, private=self.private or None, exist_ok=True).repo_id
            exposed = self.private and api.model_info(repo_id).private is False
            if self.revision not in (None, "main") and not exposed:
                api.create_branch(repo_id, branch=str(self.revision), exist_ok=True)
            # This asks how a file would be uploaded, which needs write access and uploads nothing.
            api.preupload_lfs_files(repo_id, [CommitOperationAdd(CARD_FILE, b"-")], revision=self.revision)
        except Exception as error:  # the client's network errors share no base class with its others
            refused = getattr(getattr(error, "response", None), "status_code", None) in (401, 403)
            fix = "Use a token with write permission there." if refused else "Check the name and the connection."
            raise HeatError(f"The Hub does not let us write to {self.repo_id} ({_reason(error)}). {fix}") from error
        if exposed:
            raise HeatError(f"{self.repo_id} exists and is public. Make it private on the Hub, or choose another name.")
        if "/" not in self.repo_id:
            object.__setattr__(self, "repo_id", repo_id)  # the Hub has added the user's name
        return api

    def upload(self, model: ModelName) -> Pushed:
        source = model_folder(model)
        from ..storage.upload import commit_folder
        from .loading import load

        load(source, device="cpu")  # a damaged model must not go up
        api = self.prepare()
        with tempfile.TemporaryDirectory() as scratch:
            _stage(source, Path(scratch), self.repo_id)
            sizes = {file.name: file.stat().st_size for file in sorted(Path(scratch).iterdir())}
            if self.dry_run:
                return Pushed(sizes, None)
            try:
                commit = commit_folder(api, Path(scratch), self.repo_id, self.revision, commit_message="Upload model")
            except Exception as error:
                retry = ["heat-absa", "push", "--model", str(model or source), "--repo_id", self.repo_id]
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
