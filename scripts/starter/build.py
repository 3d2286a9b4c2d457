"""Build the bundled starter: python -m scripts.starter.build. After a stop, the same command goes on."""

import argparse
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any

import torch
from safetensors.torch import save_file

from modeling_heat import HeatModel, HeatTokenizer
from modeling_heat.analysis.candidates import COMMON_ASPECTS
from modeling_heat.exporting.companion import companion_graph
from modeling_heat.hub.loading import STARTER_GRAPH
from modeling_heat.storage.checkpoint import RUN_FILE, replacing_folder
from modeling_heat.storage.folders import STARTER

from . import scored, stages
from .aspect_names import common_aspects, names_to_score
from .corpus import CREDITED, gather, is_validation
from .domains import Domain
from .drawing import Drawer, Source, Surveys
from .held_out import HeldOut
from .meanings import Meanings, add_vectors
from .real_text import pools
from .scoring import load_teacher, write_scores
from .stages import Stage
from .training import run_stage

_SCORED_CHARACTERS = range(40, 700)
_METHOD = (
    "Of those, {written:,} are model-written and model-labelled, {labelled:,} are real reviews that are "
    "model-labelled, and {scored:,} are real reviews that a teacher network scored. The others have their corpus's "
    "own labels. None is from SemEval."
)


class Build:
    """The data, and the steps that make a starter from it. A step whose result is there already is skipped."""

    def __init__(
        self,
        domains: list[Domain],
        reviews: Mapping[str, list[str]],
        held_out: HeldOut,
        work_dir: Path,
        scores: Path = scored.FOLDER,
    ) -> None:
        self.domains, self.reviews, self.held_out = domains, reviews, held_out
        self.work_dir, self.scores = work_dir, scores
        work_dir.mkdir(parents=True, exist_ok=True)

    def sources(self) -> list[Source]:
        surveys = Surveys(self.held_out)
        drawers = [Drawer(domain, self.held_out, surveys) for domain in self.domains]
        return [*drawers, *scored.read_scores(self.reviews, self.scores)]

    def train(self, stage: Stage) -> None:
        if (self.work_dir / stage.name / "model.safetensors").is_file():
            return
        axes = None
        if stage.learns_vectors:
            meanings = Meanings(str(stage.recipe.encoder), self.work_dir / "meanings.safetensors")
            axes = add_vectors(self.domains, meanings, stage.recipe.model["statement_size"])
        run_stage(stage, self.sources(), axes, self.work_dir)

    def score(self, pool: str, count: int, teacher: Stage) -> None:
        """Have the teacher read `count` of the pool's reviews that have no labels."""
        if (file := self.scores / f"{pool}.parquet").is_file():
            return
        self.train(teacher)
        labelled = {text.text for domain in self.domains if domain.source == "labelled" for text in domain.texts}
        texts = [text for text in dict.fromkeys(self.reviews[pool]) if len(text) in _SCORED_CHARACTERS]
        Random(0).shuffle(texts)
        texts = [text for text in texts[: 2 * count] if not (text in labelled or is_validation(text))]
        alike = [domain for domain in self.domains if domain.name in stages.NAMES_FROM[pool]]
        texts = [text for text in texts if text not in self.held_out][:count]
        write_scores(load_teacher(self.work_dir / teacher.name), texts, names_to_score(alike), file)

    def record(self, student: Sequence[Stage]) -> dict[str, Any]:
        """What is kept with the model, and what its card is written from."""
        sizes, recipe = Counter[str](), student[-1].recipe
        for source in self.sources():
            sizes[source.source] += source.size
        counts = {"written": sizes["written"] + sizes["contrasts"], "labelled": sizes["labelled"] + sizes["named"]}
        settings = {name: recipe.training[name] for name in ("learning_rate", "warmup_steps", "weight_decay", "seed")}
        steps = sum(stage.recipe.training["max_steps"] for stage in student)
        return {
            "dataset": "openly licensed reviews and model-written sentences",
            "corpora": CREDITED,
            "own_data": False,
            "texts": {"train": sizes.total(), "validation": 0, "test": 0},
            "recipe": "starter",
            "base_models": [recipe.encoder],
            "adapted_from": None,
            "settings": {"max_steps": steps, "encoder_learning_rate": recipe.encoder_learning_rate, **settings},
            "method": _METHOD.format(**counts, scored=sizes["scored"]),
        }


def store(trained: Path, record: dict[str, Any], destination: Path) -> None:
    """Without code, with fp16 weights and with the int8 graph. The config still says to run in fp32."""
    model, tokenizer = HeatModel.from_pretrained(trained), HeatTokenizer.from_pretrained(trained)
    model.config.mention_threshold = stages.MENTION_THRESHOLD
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work_dir", type=Path, default=Path("runs/starter"), help="holds each finished stage")
    parser.add_argument("--output_dir", type=Path, default=STARTER, help="default: replace the bundled starter")
    parser.add_argument("--data_dir", help="the folder of corpora (default: $HEAT_DATA_DIR, else a download)")
    args = parser.parse_args()
    held_out, reviews = HeldOut.collect(args.data_dir), pools(args.data_dir)
    build = Build(gather(args.data_dir, reviews, held_out), reviews, held_out, args.work_dir)
    for pool, count in stages.SCORED_REVIEWS.items():
        build.score(pool, count, stages.TEACHER_STAGE)
    for stage in stages.STUDENT_STAGES:
        build.train(stage)
    store(args.work_dir / stage.name, build.record(stages.STUDENT_STAGES), args.output_dir)
    if args.output_dir == STARTER:
        COMMON_ASPECTS.write_text("\n".join(common_aspects(build.domains)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
