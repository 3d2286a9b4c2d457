"""Build the bundled starter: python -m scripts.starter.build. After a stop, the same command goes on."""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import torch
from safetensors.torch import save_file

from modeling_heat import HeatModel, HeatTokenizer
from modeling_heat.analysis.candidates import CATALOGUE
from modeling_heat.exporting.companion import companion_graph
from modeling_heat.hub.loading import STARTER_GRAPH
from modeling_heat.inference.settings import ModelSettings
from modeling_heat.storage.checkpoint import RUN_FILE, replacing_folder
from modeling_heat.storage.folders import STARTER

from . import batches, fitting
from .batches import draw_batch
from .catalogue import catalogue
from .drawing import Mixture
from .mixture import CREDITED, gather
from .network import new_model


class Round(NamedTuple):
    steps: int
    horizon: int  # the step at which the learning rate would reach zero
    contrast_weight: int


ENCODER, SEED = "sentence-transformers/all-MiniLM-L6-v2", 0
ROUNDS = (Round(2000, 2000, 0), Round(1757, 4000, 0), Round(900, 900, 14))
METHOD = (
    "Of those, {written:,} are model-written and model-labelled sentences, and {named:,} are reviews from DMASTE whose "
    "aspects are model-labelled. The others have their corpus's own labels. None is from SemEval."
)


def describe(mixture: Mixture, encoder: str, steps: int) -> dict[str, Any]:
    """The record that is kept with the model, and that its card is written from."""
    return {
        "dataset": "openly licensed reviews and model-written sentences",
        "corpora": CREDITED,
        "own_data": False,
        "texts": {"train": mixture.sizes.total(), "validation": 0, "test": 0},
        "recipe": "starter",
        "base_models": [encoder],
        "adapted_from": None,
        "settings": {
            "max_steps": steps,
            "per_device_train_batch_size": batches.DOMAINS * batches.TEXTS,
            "learning_rate": fitting.HEAD_RATE,
            "encoder_learning_rate": fitting.ENCODER_RATE,
            "warmup_steps": fitting.WARM_UP,
            "seed": SEED,
        },
        "method": METHOD.format_map(mixture.sizes),
    }


def store(model: HeatModel, tokenizer: HeatTokenizer, record: dict[str, Any], destination: Path) -> None:
    """Without code, and with fp16 weights. The config still says to run in fp32."""
    with replacing_folder(destination) as folder:
        model.config.architectures, model.config.dtype = [type(model).__name__], torch.float32
        model.config.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        for code in folder.glob("*.py"):
            code.unlink()
        weights = {name: value.half().cpu() for name, value in model.state_dict().items()}
        save_file(weights, folder / "model.safetensors", metadata={"format": "pt"})
        (folder / STARTER_GRAPH.name).write_bytes(companion_graph(folder))
        (folder / RUN_FILE).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")


def build(
    mixture: Mixture, work_dir: Path, destination: Path, encoder: str = ENCODER, rounds: Sequence[Round] = ROUNDS
) -> None:
    """Each round but the first ends halfway between where it began and where it got to, which travels better."""
    torch.manual_seed(SEED)
    random = Random(SEED)
    model, tokenizer = new_model(encoder, [drawer.text(random).text for drawer in mixture.draw(256, random)])
    torch.nn.Module.to(model, "cuda" if torch.cuda.is_available() else "cpu")
    settings, names = ModelSettings.of(vars(model.config)), tokenizer.name_encoder()

    def batch_of(step: int) -> batches.Batch:
        return draw_batch(mixture, settings, names, Random(f"{SEED} {step}"))

    work_dir.mkdir(parents=True, exist_ok=True)
    states, done = [work_dir / f"round-{number}.safetensors" for number in range(len(rounds))], 0
    for (steps, horizon, contrast_weight), state in zip(rounds, states, strict=True):
        mixture.contrast_weight, start = contrast_weight, [value.detach().clone() for value in model.parameters()]
        fitting.fit(model, range(done, done + steps), horizon, batch_of, state)
        if done:
            for value, earlier in zip(model.parameters(), start, strict=True):
                value.data.lerp_(earlier, 0.5)
        done += steps
    store(model, tokenizer, describe(mixture, encoder, done), destination)
    for state in states:
        state.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work_dir", type=Path, default=Path("runs/starter"), help="holds an unfinished run")
    parser.add_argument("--output_dir", type=Path, default=STARTER, help="default: replace the bundled starter")
    parser.add_argument("--data_dir", help="the folder of corpora (default: $HEAT_DATA_DIR, else a download)")
    args = parser.parse_args()
    build(Mixture(*gather(args.data_dir)), args.work_dir, args.output_dir)
    if args.output_dir == STARTER:
        CATALOGUE.write_text(catalogue(), encoding="utf-8")


if __name__ == "__main__":
    main()
