"""The model card, written from the run's record."""

from pathlib import Path
from typing import Any

from huggingface_hub import EvalResult, ModelCard, ModelCardData

from ..configuration_heat import HeatConfig
from ..data.corpora import CREDITS
from ..loading import ONNX_FILE
from .record import read_record

PLACEHOLDER = "your-name/your-model"  # stands for the repository until the model is pushed
_FIGURES = {"accuracy": "Accuracy", "macro_f1": "Macro-F1", "detection_f1": "Detection F1", "term_f1": "Term F1"}


def _license(record: dict[str, Any]) -> dict[str, str]:
    """The licence follows the training data: the most restrictive that is known, or none that we can name."""
    corpora = record.get("corpora", [])
    licenses = {CREDITS[name].license if name in CREDITS else "unknown" for name in corpora}
    if "other" in licenses:
        name = "semeval-non-commercial" if any(name.startswith("semeval") for name in corpora) else "see-data-terms"
        return {"license": "other", "license_name": name}
    return {"license": "apache-2.0" if licenses == {"apache-2.0"} and not record.get("own_data") else "unknown"}


def render_card(folder: Path, repo_id: str = PLACEHOLDER, picture: str | None = None) -> ModelCard:
    config, record = HeatConfig.from_pretrained(folder), read_record(folder)
    scored = [(record["dataset"], split, scores) for split, scores in record.get("scores", {}).items()]
    scored += [(name, "test", scores) for name, scores in record.get("benchmarks", {}).items()]
    scored = [row for row in scored if row[1] != "validation_before"]
    results = [
        EvalResult(
            task_type="text-classification",
            task_name="Aspect-level sentiment",
            dataset_type="-".join(
                filter(str.isalnum, name.lower().replace("(", "").replace(")", "").replace("-", " ").split())
            )
            or "data",
            dataset_name=name,
            dataset_split=split,
            metric_type=figure,
            metric_name=title,
            metric_value=round(scores[figure], 4),
        )
        for name, split, scores in scored
        for figure, title in _FIGURES.items()
        if figure in scores
    ]
    metadata = ModelCardData(
        library_name="transformers",
        pipeline_tag="text-classification",
        tags=["aspect-based-sentiment-analysis", "heat", "custom_code"],
        base_model=record.get("base_models") or None,
        language=config.language,
        datasets=record.get("corpora") or None,
        model_name=repo_id.rpartition("/")[2],
        eval_results=results or None,
        **_license(record),  # type: ignore[arg-type]
    )
    return ModelCard.from_template(
        metadata,
        template_path=str(Path(__file__).with_name("card.md.jinja")),
        repo_id=repo_id,
        config=config,
        record=record,
        scored=scored,
        figures=_FIGURES,
        credits=CREDITS,
        picture=picture,
        exported=(folder / ONNX_FILE).is_file(),
        example_aspects=[name for name in ("food", "service") if name in config.aspects]
        or config.aspects[:2]
        or ["service"],
    )


def write_card(folder: Path, repo_id: str = PLACEHOLDER) -> None:
    render_card(folder, repo_id).save(folder / "README.md")
