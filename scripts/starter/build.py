"""Build a bundled model: python -m scripts.starter.build. After a stop, the same command goes on."""

import argparse
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any

from modeling_heat.analysis.candidates import COMMON_ASPECTS
from modeling_heat.storage.folders import BUNDLED

from . import scored, stages
from .aspect_names import common_aspects, names_to_score
from .corpus import CREDITED, gather, is_validation
from .domains import Domain
from .drawing import Drawer, Source, Surveys
from .held_out import HeldOut
from .meanings import Meanings, add_vectors, rival_vectors
from .real_text import pools
from .scoring import load_teacher, write_scores
from .stages import Stage
from .storing import store
from .training import run_stage
from .translations import native, translated

_SCORED_CHARACTERS = range(40, 700)
_SAMPLED_REVIEWS = 700
_METHOD = (
    "Of those, {written:,} are model-written and model-labelled, {labelled:,} are real reviews that are "
    "model-labelled, and {scored:,} are real reviews that a teacher network scored. The others have their corpus's "
    "own labels. None is from SemEval."
)


class Build:
    """The data, and the steps that make a model from it. A step whose result is there already is skipped."""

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

    def sources(self, stage: Stage) -> list[Source]:
        surveys = Surveys(self.held_out)
        drawers = [Drawer(domain, self.held_out, surveys) for domain in self.domains]
        if "translated" in stage.shares:
            drawers += [*translated(self.domains, self.held_out), *native(self.held_out)]
        return [*drawers, *scored.read_scores(self.reviews, self.scores)]

    def train(self, stage: Stage) -> None:
        if (self.work_dir / stage.name / "model.safetensors").is_file():
            return
        axes = None
        if stage.learns_vectors:
            meanings = Meanings(str(stages.STUDENT.encoder), self.work_dir / "meanings.safetensors")
            axes = add_vectors(self.domains, meanings, stage.recipe.model["statement_size"])
        rivals = rival_vectors(self.domains) if "complaints" in stage.shares else None
        run_stage(stage, self.sources(stage), axes, rivals, self.work_dir)

    def score(self, pool: str, count: int, teacher: Sequence[Stage]) -> None:
        """Have the teacher read `count` of the pool's reviews that have no labels."""
        if (file := self.scores / f"{pool}.parquet").is_file():
            return
        for stage in teacher:
            self.train(stage)
        labelled = {text.text for domain in self.domains if domain.source == "labelled" for text in domain.texts}
        texts = [text for text in dict.fromkeys(self.reviews[pool]) if len(text) in _SCORED_CHARACTERS]
        Random(0).shuffle(texts)
        texts = [text for text in texts[: 2 * count] if not (text in labelled or is_validation(text))]
        alike = [domain for domain in self.domains if domain.name in stages.NAMES_FROM[pool]]
        texts = [text for text in texts if text not in self.held_out][:count]
        write_scores(load_teacher(self.work_dir / teacher[-1].name), texts, names_to_score(alike), file)

    def sample(self) -> list[str]:
        texts = [text.text for domain in self.domains if domain.source == "labelled" for text in domain.texts]
        return Random(0).sample(texts, min(len(texts), _SAMPLED_REVIEWS))

    def record(self, student: Sequence[Stage]) -> dict[str, Any]:
        """What is kept with the model, and what its card is written from."""
        sizes, recipe = Counter[str](), student[-1].recipe
        for source in self.sources(student[-1]):
            sizes[source.source] += source.size
        written = sum(sizes[source] for source in ("written", "contrasts", "translated", "native"))
        counts = {"written": written, "labelled": sizes["labelled"] + sizes["complaints"] + sizes["named"]}
        settings = {name: recipe.training[name] for name in ("learning_rate", "warmup_steps", "weight_decay", "seed")}
        steps = sum(stage.recipe.training["max_steps"] for stage in student)
        return {
            "dataset": "openly licensed reviews and model-written sentences",
            "corpora": CREDITED,
            "own_data": False,
            "texts": {"train": sizes.total(), "validation": 0, "test": 0},
            "recipe": recipe.name,
            "base_models": [recipe.encoder],
            "earlier_models": sorted({str(stages.TEACHER.encoder), str(stages.STUDENT.encoder)} - {recipe.encoder}),
            "adapted_from": None,
            "settings": {"max_steps": steps, "encoder_learning_rate": recipe.encoder_learning_rate, **settings},
            "method": _METHOD.format(**counts, scored=sizes["scored"]),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", choices=stages.BUNDLES, default="starter", help="which bundled model to build")
    parser.add_argument("--work_dir", type=Path, default=Path("runs/starter"), help="holds each finished stage")
    parser.add_argument("--output_dir", type=Path, help="default: replace the bundled model")
    parser.add_argument("--data_dir", help="the folder of corpora (default: $HEAT_DATA_DIR, else a download)")
    args = parser.parse_args()
    held_out, reviews, bundle = HeldOut.collect(args.data_dir), pools(args.data_dir), stages.BUNDLES[args.model]
    build = Build(gather(args.data_dir, reviews, held_out), reviews, held_out, args.work_dir)
    for pool, count in stages.SCORED_REVIEWS.items():
        build.score(pool, count, stages.TEACHER_STAGES)
    for stage in bundle.stages:
        build.train(stage)
    destination = args.output_dir or BUNDLED[args.model]
    trained = [args.work_dir / stage.name for stage in bundle.last_stages]
    store(trained, bundle, build.record(bundle.stages), build.sample(), destination)
    if args.output_dir is None:
        COMMON_ASPECTS.write_text("\n".join(common_aspects(build.domains)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
