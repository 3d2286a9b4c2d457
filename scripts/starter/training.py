"""One stage of the build, run by the library's trainer."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import set_seed
from transformers.trainer_utils import get_last_checkpoint

from modeling_heat import HeatModel, HeatTokenizer
from modeling_heat.training.building import freeze_lower_layers
from modeling_heat.training.lessons import LessonCollator
from modeling_heat.training.run import training_arguments
from modeling_heat.training.trainer import HeatTrainer

from .drawing import Mixture, Source
from .network import new_model
from .stages import Stage

_SAMPLE_GROUPS = 400


def run_stage(
    stage: Stage, sources: Sequence[Source], axes: np.ndarray | None, rivals: np.ndarray | None, work_dir: Path
) -> None:
    """Train into `work_dir / stage.name`. A stage that was interrupted goes on from its last checkpoint."""
    recipe, checkpoints = stage.recipe, work_dir / f"{stage.name}-checkpoints"
    args = training_arguments(recipe, checkpoints)
    set_seed(args.seed)
    groups = args.max_steps * args.train_batch_size * args.world_size
    mixture = Mixture(sources, stage.shares, groups, f"{args.seed} {stage.name}")
    model: Any
    if stage.start is None:
        sample = [lesson.text for number in range(min(groups, _SAMPLE_GROUPS)) for lesson in mixture[number]]
        model, tokenizer = new_model(recipe, sample, axes)
    else:
        model, tokenizer = (part.from_pretrained(work_dir / stage.start) for part in (HeatModel, HeatTokenizer))
    model.config.update(recipe.objective)
    freeze_lower_layers(model, recipe.frozen_layers)
    model.tokens.packs = True
    for module in model.tokens.encoder.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0  # the run is too short to need it, and it is slow on a CPU

    collator = LessonCollator(tokenizer, model.config, rivals)
    trainer = HeatTrainer(model, tokenizer, args, mixture, collator, [], recipe.encoder_learning_rate)
    trainer.train(resume_from_checkpoint=get_last_checkpoint(checkpoints) if checkpoints.is_dir() else None)
    trainer.save_model(str(work_dir / stage.name))
