"""The Hugging Face `Trainer`, with HEAT's batches, optimiser groups and validation."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

import torch
from accelerate.utils import gather_object
from transformers import Trainer, TrainerCallback, TrainingArguments

from ..data.examples import Example
from ..evaluation.scoring import Outcome, ask, summarise
from ..hub.pipeline_heat import AspectSentimentPipeline
from ..model.modeling_heat import HeatModel
from ..model.tokenization_heat import HeatTokenizer
from ..storage.checkpoint import os_errors
from .budget import Budget
from .collator import Collator, SimilarLengthSampler
from .feedback import overall
from .rehearsal import Rehearsal

METRICS = ("loss", "accuracy", "macro_f1", "detection_f1", "term_f1", "overall")
SGD_MOMENTUM = 0.9
STOP_BELOW = 0.01  # of the first learning rate: the paper starts at 1e-3 and stops below 1e-5


class StopAtLowRate(TrainerCallback):
    def on_epoch_end(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if kwargs["optimizer"].param_groups[0]["lr"] < STOP_BELOW * args.learning_rate:
            control.should_training_stop = True


class HeatTrainer(Trainer):
    """Trains on whatever `collator` makes of the items of `train`, and validates on labelled examples."""

    model: Any
    processing_class: Any
    one_sided = False  # nearly all labels are the same, so accuracy would mislead

    def __init__(
        self,
        model: HeatModel,
        tokenizer: HeatTokenizer,
        args: TrainingArguments,
        train: Any,
        collator: Callable[[Any], dict[str, torch.Tensor]],
        validation: Sequence[Example],
        encoder_learning_rate: float,
    ) -> None:
        if args.n_gpu > 1:  # DataParallel would split `pairs` by row, and its rows are not one per text
            args._n_gpu = 1
        if args.bf16 and args.device.type == "cpu" and model.tokens.encoder is not None:
            model.tokens.encoder.set_attn_implementation("eager")  # a step then takes a third less time
        self.validation, self.encoder_learning_rate = validation, encoder_learning_rate
        super().__init__(
            model=model,
            args=args,
            data_collator=collator,
            train_dataset=train,
            eval_dataset=validation,  # type: ignore[arg-type]
            processing_class=tokenizer,
            callbacks=[StopAtLowRate()] if args.lr_scheduler_type == "reduce_lr_on_plateau" else None,
        )

    def pipeline(self) -> AspectSentimentPipeline:
        return AspectSentimentPipeline(self.model.eval(), self.processing_class, device=self.model.device)

    def outcomes(self, examples: Sequence[Example]) -> list[Outcome]:
        """Each process answers its share of the examples, and every process gets all the answers."""
        return gather_object(ask(self.pipeline(), examples[self.args.process_index :: self.args.world_size]))

    def evaluate(self, *args: Any, **kwargs: Any) -> dict[str, float]:
        """Validate through the pipeline, so that epochs are compared on the results that users get."""
        with self.accelerator.autocast():
            scores = summarise(self.outcomes(self.validation), self.model.config.mention_threshold)
        scores["overall"] = overall(scores, self.one_sided)
        metrics = {f"eval_{name}": scores[name] for name in (*METRICS, "opinions") if name in scores}
        self.log(metrics)
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def create_optimizer(self, model: Any = None) -> torch.optim.Optimizer:
        if self.optimizer is None:
            groups: dict[tuple[bool, bool], list[torch.nn.Parameter]] = {}
            for name, parameter in self.model.named_parameters():
                if parameter.requires_grad:
                    groups.setdefault((name.startswith("tokens.encoder."), parameter.dim() > 1), []).append(parameter)
            kind, settings = self.get_optimizer_cls_and_kwargs(self.args, self.model)
            if kind is torch.optim.SGD:
                settings.setdefault("momentum", SGD_MOMENTUM)
            rates = {False: self.args.learning_rate, True: self.encoder_learning_rate}
            self.optimizer = kind(
                [
                    {
                        "params": group,
                        "lr": rates[in_encoder],
                        "weight_decay": self.args.weight_decay if is_matrix else 0,
                    }
                    for (in_encoder, is_matrix), group in sorted(groups.items())
                ],
                **settings,
            )
        return self.optimizer

    def _save_checkpoint(self, *args: Any, **kwargs: Any) -> None:
        with os_errors(str(self.args.output_dir)):
            super()._save_checkpoint(*args, **kwargs)

    def save_model(self, *args: Any, **kwargs: Any) -> None:
        """Wait for all processes: the first replaces the whole folder, so the others must not write to it yet."""
        super().save_model(*args, **kwargs)
        self.accelerator.wait_for_everyone()

    def _save(self, output_dir: str | None = None, state_dict: Any = None) -> None:
        """Save as the Trainer does, but without its pickled `training_args.bin`."""
        self.pipeline().save_pretrained(output_dir or str(self.args.output_dir), state_dict=state_dict)

    def floating_point_ops(self, inputs: Any) -> int:
        return 0  # counting parameters at every step costs a small model a tenth of its time


class ExampleTrainer(HeatTrainer):
    """Trains on labelled examples of any length. A `rehearsal` keeps an adapted model close to the original."""

    def __init__(
        self,
        model: HeatModel,
        tokenizer: HeatTokenizer,
        args: TrainingArguments,
        train: Sequence[Example],
        validation: Sequence[Example],
        encoder_learning_rate: float,
        rehearsal: Rehearsal | None = None,
    ) -> None:
        self.collator = Collator(train, tokenizer, model.config)
        self.budget = Budget(self.collator, model, args.per_device_train_batch_size)
        self.rehearsal, self.one_sided = rehearsal, rehearsal is not None and rehearsal.one_sided
        super().__init__(model, tokenizer, args, self.collator.usable, self.budget, validation, encoder_learning_rate)

    def training_step(self, model: Any, inputs: Any, num_items_in_batch: Any = None) -> torch.Tensor:
        """Run a batch that is over the token budget in parts. Processes exchange gradients after the last part."""
        if "examples" not in inputs:
            return super().training_step(model, inputs, num_items_in_batch)
        parts, losses = self.budget.parts(inputs["examples"].tolist(), self.model.eval()), []
        for part in parts:
            batch = self.collator.collate(self.collator.lay_out(part.passages))
            with nullcontext() if part is parts[-1] else self.accelerator.no_sync(model):
                losses.append(super().training_step(model, {**batch, "share": part.share}))
        return torch.stack(losses).sum()

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        share = inputs.pop("share", 1)
        if self.rehearsal is None:
            return share * super().compute_loss(model, inputs, num_items_in_batch=num_items_in_batch)
        with self.accelerator.autocast():
            return share * self.rehearsal.loss(model, inputs)

    def _get_train_sampler(self, train_dataset: Any = None) -> Any:
        if self.args.train_sampling_strategy != "group_by_length":
            return super()._get_train_sampler(train_dataset)
        seed = self.args.seed if self.args.data_seed is None else self.args.data_seed
        return SimilarLengthSampler(self.collator.lengths[self.collator.usable], self.args.train_batch_size, seed)
