"""Uploading a saved model to the Hub. `heat-absa push` and `push_to_hub` both come here."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import CommitInfo, CommitOperationAdd, CommitOperationDelete, HfApi
from transformers.utils.hub import create_and_tag_model_card

from ..errors import HeatError
from .checkpoint import CARD_FILE, left_over


def open_repository(api: HfApi, repo_id: str, private: bool | None, revision: str | None) -> str:
    """Create the repository and the branch if they are missing. Returns the full id, with its owner."""
    repo_id = api.create_repo(repo_id, private=private, exist_ok=True).repo_id
    if private and api.model_info(repo_id).private is False:
        raise HeatError(f"{repo_id} exists and is public. Make it private on the Hub, or choose another name.")
    if revision and revision != "main" and not revision.startswith("refs/"):
        api.create_branch(repo_id, branch=revision, exist_ok=True)
    return repo_id


def upload_folder(
    folder: Path,
    repo_id: str,
    *,
    commit_message: str | None = None,
    commit_description: str | None = None,
    private: bool | None = None,
    token: Any = None,
    revision: str | None = None,
    create_pr: bool = False,
    tags: list[str] | None = None,
) -> CommitInfo:
    """Upload every file in one commit, which also deletes an earlier model's files. The options are transformers'.

    A folder without a card gets the repository's present card, or a blank one.
    """
    api = HfApi(token=token)
    repo_id = open_repository(api, repo_id, private, revision)
    if not (folder / CARD_FILE).exists():
        create_and_tag_model_card(repo_id, tags, token=token).save(folder / CARD_FILE)
    files = sorted(folder.iterdir())
    stale = left_over(api.list_repo_files(repo_id, revision=revision), [file.name for file in files])
    operations: list[Any] = [
        *(CommitOperationAdd(file.name, file) for file in files),
        *map(CommitOperationDelete, sorted(stale)),
    ]
    return api.create_commit(
        repo_id,
        operations,
        commit_message=commit_message or "Upload model",
        commit_description=commit_description,
        revision=revision,
        create_pr=create_pr,
    )


def push_saved(
    save: Callable[..., None], repo_id: str, *, max_shard_size: int | str | None = "50GB", **options: Any
) -> CommitInfo:
    """Upload whatever `save(folder, max_shard_size=...)` writes."""
    with tempfile.TemporaryDirectory() as scratch:
        save(Path(scratch), max_shard_size=max_shard_size)
        return upload_folder(Path(scratch), repo_id, **options)
