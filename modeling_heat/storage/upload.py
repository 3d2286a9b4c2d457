"""A saved model to the Hub, in one commit that also removes what is left of the model before it."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import CommitInfo, CommitOperationAdd, CommitOperationDelete, HfApi
from transformers.utils.hub import create_and_tag_model_card

from .checkpoint import CARD_FILE, left_over


def commit_folder(api: HfApi, folder: Path, repo_id: str, revision: str | None, **commit: Any) -> CommitInfo:
    files = sorted(folder.iterdir())
    stale = left_over(api.list_repo_files(repo_id, revision=revision), [file.name for file in files])
    operations: list[Any] = [
        *(CommitOperationAdd(file.name, file) for file in files),
        *map(CommitOperationDelete, sorted(stale)),
    ]
    return api.create_commit(repo_id, operations, revision=revision, **commit)


def push_saved(
    save: Callable[..., None],
    repo_id: str,
    *,
    commit_message: str | None = None,
    commit_description: str | None = None,
    private: bool | None = None,
    token: Any = None,
    revision: str | None = None,
    create_pr: bool = False,
    max_shard_size: int | str | None = "50GB",
    tags: list[str] | None = None,
) -> CommitInfo:
    """transformers' `push_to_hub`, for whatever `save(folder, max_shard_size=...)` writes."""
    api = HfApi(token=token)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "model")
        save(folder, max_shard_size=max_shard_size)
        repo_id = api.create_repo(repo_id, private=private, exist_ok=True).repo_id
        if revision and not (revision.startswith("refs/") or api.revision_exists(repo_id, revision)):
            api.create_branch(repo_id, branch=revision, exist_ok=True)
        create_and_tag_model_card(repo_id, tags, token=token).save(folder / CARD_FILE)
        commit = {"commit_message": commit_message or "Upload model", "commit_description": commit_description}
        return commit_folder(api, folder, repo_id, revision, create_pr=create_pr, **commit)
