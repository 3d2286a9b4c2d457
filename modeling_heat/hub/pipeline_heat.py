"""The predictor as a transformers pipeline."""

import os
from pathlib import Path
from typing import Any

import torch
from transformers import Pipeline

from ..errors import HeatError
from ..inference.predictor import BasePredictor
from ..inference.questions import read_aspects
from ..inference.settings import ModelSettings
from ..model.configuration_heat import TASK
from ..model.tokenization_heat import HeatTokenizer
from ..model.torch_backend import TorchBackend
from ..storage.checkpoint import replacing_folder
from ..storage.remote_code import check_no_users_code
from ..storage.upload import push_saved


class AspectSentimentPipeline(Pipeline):
    """Sentiment for each aspect of a text, with the words behind it: `pipeline("aspect-sentiment")`."""

    _load_tokenizer: Any = True
    _load_processor = _load_image_processor = _load_video_processor = _load_feature_extractor = False  # type: ignore[assignment]
    _pipeline_calls_generate = False

    model: Any  # a HeatModel, or an export that brings its own `backend`
    tokenizer: Any

    def __init__(self, model: Any, tokenizer: Any = None, **kwargs: Any) -> None:
        if getattr(model.config, "model_type", None) != "heat" or not hasattr(tokenizer, "encode_aspects"):
            raise HeatError(f"The {TASK} pipeline needs a HEAT model with its HeatTokenizer. Pass a HEAT checkpoint.")
        if not isinstance(tokenizer, HeatTokenizer):  # from a checkpoint's own code, which may be an older release's
            tokenizer = HeatTokenizer.wrap(tokenizer, tokenizer.aspect_table, tokenizer.init_kwargs.get("aspect_hints"))
        kwargs.pop("local_files_only", None)  # `pipeline` has used it, and passes it on as well
        device = kwargs.get("device")
        if not isinstance(model, torch.nn.Module):
            kwargs["device"] = "cpu"  # where its inputs belong, whichever provider runs it
        elif device not in (None, -1) and torch.distributed.is_available() and torch.distributed.is_initialized():
            model.to(device)  # the base class would leave the model where it is
        super().__init__(model, tokenizer, **{"task": TASK, **kwargs})

    @property
    def predictor(self) -> BasePredictor:
        """The model, its config and its tokenizer as they are now."""
        settings = ModelSettings.of(vars(self.model.config))
        backend = TorchBackend(self.model) if isinstance(self.model, torch.nn.Module) else self.model.backend
        return BasePredictor(settings, self.tokenizer.name_encoder()._replace(own_hints=settings.aspect_hints), backend)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        self.predictor.check_options(options)
        if (aspects := options.get("aspects")) is not None:
            options["aspects"] = list(aspects) if hasattr(aspects, "__next__") else aspects  # it serves many calls
            read_aspects(options["aspects"])
        return {}, {name: value for name, value in options.items() if value is not None}, {}

    def __call__(self, inputs: Any, aspects: Any = None, **options: Any) -> Any:  # type: ignore[override]
        """Judge one text, or many, as `Predictor` does. Options given to `pipeline` are the defaults."""
        _, given, _ = self._sanitize_parameters(aspects=aspects, **options)
        return self._forward(inputs, **{"batch_size": self._batch_size, **self._forward_params, **given})

    def extract(self, inputs: Any, **options: Any) -> Any:
        """Every opinion in one text, or in each of many, with no aspect named."""
        return self.predictor.extract(inputs, **{"batch_size": self._batch_size, **options})

    def statements(self, inputs: Any, **options: Any) -> Any:
        """The problems, requests and praise in one text, or in each of many."""
        return self.predictor.statements(inputs, **{"batch_size": self._batch_size, **options})

    def preprocess(self, input_: Any, **_: Any) -> Any:
        return input_

    def _forward(self, input_tensors: Any, **options: Any) -> Any:
        return self.predictor(input_tensors, **options)

    def postprocess(self, model_outputs: Any, **_: Any) -> Any:
        return model_outputs

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        """Write a complete folder, which loads with or without this package."""
        check_no_users_code(Path(save_directory))
        with replacing_folder(save_directory) as folder:
            self.model.save_pretrained(folder, **kwargs)
            self.tokenizer.save_pretrained(folder)

    def push_to_hub(self, repo_id: str, **options: Any) -> Any:
        """Upload a complete folder. The options are those of transformers."""
        return push_saved(self.save_pretrained, repo_id, **options)
