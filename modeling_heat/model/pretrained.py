"""Loading, saving and pushing a HEAT model. The network itself is in `modeling_heat.py`."""

import os
import warnings
from pathlib import Path
from typing import Any

from transformers import PreTrainedModel
from transformers.utils import cached_file

from ..errors import HeatError
from ..storage.checkpoint import RUN_FILE, finish_killed_save, load_whole, replacing_folder
from ..storage.remote_code import CHECKPOINT_CODE, check_no_users_code, copy_code
from ..storage.upload import push_saved
from .tokenization_heat import HeatTokenizer

_WHERE_FROM = ("revision", "subfolder", "cache_dir", "local_files_only", "token", "proxies")
_IF_THERE: dict[str, Any] = {
    "_raise_exceptions_for_missing_entries": False,
    "_raise_exceptions_for_connection_errors": False,
}


class HeatPreTrainedModel(PreTrainedModel):
    base_model_prefix = "heat"
    accepts_loss_kwargs = False
    _supports_sdpa = True
    supports_gradient_checkpointing = True
    _run_record: bytes | None = None  # saved with every copy, as the training data's licences apply to the weights
    _where_from: dict[str, Any] | None = None

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        """Load a checkpoint. Missing or damaged weights are an error, never filled in at random."""
        if pretrained_model_name_or_path is not None:
            finish_killed_save(Path(pretrained_model_name_or_path))
        wants_report = kwargs.pop("output_loading_info", False)
        model, report = load_whole(super().from_pretrained, pretrained_model_name_or_path, *args, **kwargs)
        model.tokens.freeze()
        if pretrained_model_name_or_path is not None:
            where_from = {name: kwargs[name] for name in _WHERE_FROM if kwargs.get(name) is not None}
            if record := cached_file(pretrained_model_name_or_path, RUN_FILE, **where_from, **_IF_THERE):
                model._run_record = Path(record).read_bytes()
            model._where_from = {name: value for name, value in where_from.items() if name != "token"}
        return (model, report) if wants_report else model

    def save_pretrained(self, save_directory: str | os.PathLike[str], *args: Any, **kwargs: Any) -> None:
        """Save weights, config and the code that loads them. A save that is killed loses nothing."""
        if kwargs.get("push_to_hub"):
            raise HeatError("This would upload no tokenizer. Use push_to_hub, or `heat-absa push`.")
        if not kwargs.get("is_main_process", True):
            return
        check_no_users_code(Path(save_directory))
        with replacing_folder(save_directory) as folder:
            super().save_pretrained(folder, *args, **kwargs)
            copy_code(folder, CHECKPOINT_CODE)
            if self._run_record is not None:
                (folder / RUN_FILE).write_bytes(self._run_record)

    def push_to_hub(self, repo_id: str, **options: Any) -> Any:
        """Upload the model, and the tokenizer from the place it was loaded from. The options are transformers' own."""

        def save(folder: Path, **settings: Any) -> None:
            self.save_pretrained(folder, **settings)
            try:
                where_from = {**(self._where_from or {}), "token": options.get("token")}
                HeatTokenizer.from_pretrained(str(self.name_or_path), **where_from).save_pretrained(folder)
            except (OSError, ValueError):
                warnings.warn("No tokenizer was found where the model came from. Push its tokenizer too.", stacklevel=4)

        return push_saved(save, repo_id, **{"tags": self.model_tags, **options})
