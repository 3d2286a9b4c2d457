"""The process that adapts a bundled model to the corrections, and tries it on those that were held out."""

from dataclasses import replace
from pathlib import Path

from ..hub.loading import Predictor
from ..inference.names import aspect_key
from ..jobs.progress import OnProgress
from ..storage.files import write_files
from ..storage.folders import BUNDLED
from ..tables.cells import counted
from ..training.job import train
from .aspects import Aspects, as_asked, saved_aspects
from .corrections import NOT_MENTIONED, Correction, corrections_text
from .folder import WorkFolder, read_json
from .proposals import count_reviews, split_corrections
from .runs import perform

_SHOWN_DIFFERENCES = 200


def teach(folder: WorkFolder, on_progress: OnProgress) -> None:
    work, aspects = replace(folder.read(), proposal=None), saved_aspects(folder)
    taught, held_out = split_corrections(folder)
    number, taught_file = work.models_kept + 1, folder.models / "taught.jsonl"
    folder.save(work)  # an earlier proposal's model is about to be replaced
    write_files({taught_file: corrections_text(taught)}, overwrite=True)

    on_progress(f"Learning from {counted(count_reviews(taught), 'review')}, which can take some minutes", 0, 0)
    bundled = BUNDLED["multilingual" if (read_json(folder.overview) or {}).get("is_multilingual") else "starter"]
    taught_model, in_use = folder.model(number), folder.model(work.model) or bundled
    train(taught_file, taught_model, model=bundled, aspects=as_asked(aspects), partial_labels=True, overwrite=True)

    on_progress("Trying both models on the reviews that were held out", 0, 0)
    before, after = (_labels(model, held_out, aspects) for model in (in_use, taught_model))
    verdicts = [
        {**vars(row), "before": old, "after": new}
        for row, old, new in zip(held_out, before, after, strict=True)
        if {row.label, old, new} != {NOT_MENTIONED}  # most aspects are rightly absent from most reviews
    ]
    work.proposal = {
        "model": number,
        "taught": count_reviews(taught),
        "held_out": count_reviews(held_out),
        "verdicts": len(verdicts),
        "before": sum(one["before"] == one["label"] for one in verdicts),
        "after": sum(one["after"] == one["label"] for one in verdicts),
        "differences": [one for one in verdicts if one["before"] != one["after"]][:_SHOWN_DIFFERENCES],
    }
    folder.save(work)


def _labels(model: Path | None, rows: list[Correction], aspects: Aspects) -> list[str]:
    """What a model says of each row's text and aspect."""
    hints = {aspect_key(name): words for name, words in aspects.items()}
    asked: dict[str, list[dict[str, object]]] = {row.text: [] for row in rows}
    for row in rows:
        asked[row.text].append({"name": row.aspect, "hints": hints.get(aspect_key(row.aspect))})
    answers = Predictor.load(model)([{"text": text, "aspects": own} for text, own in asked.items()])
    results = {text: iter(own) for text, own in zip(asked, answers, strict=True)}
    return [next(results[row.text])["label"] or NOT_MENTIONED for row in rows]


if __name__ == "__main__":
    perform(teach)
