"""The model card, written from the run's record."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from ..data.corpora import CREDITS
from ..inference.settings import ModelSettings
from ..storage.checkpoint import CARD_FILE, ONNX_FILE
from .record import licence_caveats, read_record, restricted_corpora

PLACEHOLDER = "your-name/your-model"  # stands for the repository until the model is pushed
OLDEST = {"torch": "2.9", "transformers": "5.20"}  # the oldest versions that run the saved code
_FIGURES = {"accuracy": "Accuracy", "macro_f1": "Macro-F1", "detection_f1": "Detection F1", "term_f1": "Term F1"}
_PERMISSIVE = {"apache-2.0", "mit", "bsd-2-clause", "bsd-3-clause", "cc0-1.0", "cc-by-4.0"}
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3}|multilingual)([-_][a-z0-9]{2,8})*", re.IGNORECASE)


class _Scored(NamedTuple):
    dataset: str
    split: str
    scores: dict[str, Any]


def _licence(record: dict[str, Any]) -> dict[str, Any]:
    """The card's licence fields: the most restrictive licence of the training data, or `unknown`."""
    if restricted := restricted_corpora(record):
        has_semeval = any(name.startswith("semeval") for name in restricted)
        return {"license": "other", "license_name": "semeval-non-commercial" if has_semeval else "see-data-terms"}
    licences = {CREDITS[name].license if name in CREDITS else "unknown" for name in record.get("corpora", [])}
    is_open = licences and licences <= _PERMISSIVE and not record.get("own_data")
    return {"license": "apache-2.0" if is_open else "unknown"}


def language_metadata(language: str | None) -> dict[str, Any]:
    """The Hub takes a bare code as `language`, and a region in another field. Empty if `language` is not a code."""
    if not (tag := _LANGUAGE_TAG.fullmatch(language or "")):
        return {}
    return {"language": tag[1].lower(), "language_bcp47": [tag[0].replace("_", "-")] if tag[2] else None}


def _eval_results(scored: list[_Scored]) -> list[EvalResult]:
    return [
        EvalResult(
            task_type="text-classification",
            task_name="Aspect-level sentiment",
            dataset_type="-".join(re.findall(r"[a-z0-9]+", dataset.lower())) or "data",
            dataset_name=dataset,
            dataset_split=split,
            metric_type=figure,
            metric_name=title,
            metric_value=round(scores[figure], 4),
        )
        for dataset, split, scores in scored
        for figure, title in _FIGURES.items()
        if figure in scores
    ]


def render_card(folder: Path, repo_id: str = PLACEHOLDER, picture: str | None = None) -> ModelCard:
    config, record = json.loads((folder / "config.json").read_bytes()), read_record(folder)
    settings = ModelSettings.of(config)
    scored = [_Scored(record["dataset"], split, scores) for split, scores in record.get("scores", {}).items()]
    scored += [_Scored(name, "test", scores) for name, scores in record.get("benchmarks", {}).items()]
    scored = [row for row in scored if not row.split.endswith("_before")]
    metadata = ModelCardData(
        library_name="transformers",
        pipeline_tag="text-classification",
        inference=False,  # the Hub's widget would send that task a text with no aspect
        tags=["aspect-based-sentiment-analysis", "heat", "custom_code"],
        base_model=record.get("base_models") or None,
        datasets=record.get("corpora") or None,
        model_name=repo_id.rpartition("/")[2],
        eval_results=_eval_results(scored) or None,
        **language_metadata(settings.language),
        **_licence(record),
    )
    of_the_example = [name for name in ("food", "service") if name in settings.aspects]
    return ModelCard.from_template(
        metadata,
        template_path=str(Path(__file__).with_name("card.md.jinja")),
        repo_id=repo_id,
        config=config | settings._asdict(),
        oldest=OLDEST,
        record=record,
        scored=scored,
        figures=_FIGURES,
        credits=CREDITS,
        caveats=licence_caveats(record),
        picture=picture,
        exported=(folder / ONNX_FILE).is_file(),
        example_aspects=of_the_example or settings.aspects[:2] or ["service"],
    )


def write_card(folder: Path, repo_id: str = PLACEHOLDER) -> None:
    render_card(folder, repo_id).save(folder / CARD_FILE)
