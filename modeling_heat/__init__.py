"""Aspect-level sentiment analysis with HEAT.

Each name is imported when it is first used, so that a program that needs no torch waits for none. The Auto classes
are registered as soon as both this package and transformers are imported, in either order.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .hub.import_hook import when_transformers_is_imported

if TYPE_CHECKING:
    from .analysis.discovery import discover as discover
    from .analysis.themes import find_themes as find_themes
    from .analysis.themes import group_themes as group_themes
    from .data.corpora import load_absa_dataset as load_absa_dataset
    from .errors import HeatError as HeatError
    from .evaluation.job import evaluate as evaluate
    from .hub.export import export as export
    from .hub.loading import Predictor as Predictor
    from .hub.loading import load as load
    from .hub.pipeline_heat import AspectSentimentPipeline as AspectSentimentPipeline
    from .jobs.frames import analyze_frame as analyze_frame
    from .jobs.frames import result_features as result_features
    from .jobs.job import analyze as analyze
    from .model.configuration_heat import HeatConfig as HeatConfig
    from .model.modeling_heat import HeatModel as HeatModel
    from .model.tokenization_heat import HeatTokenizer as HeatTokenizer
    from .training.job import train as train

_HOMES = {
    "AspectSentimentPipeline": "hub.pipeline_heat",
    "HeatConfig": "model.configuration_heat",
    "HeatError": "errors",
    "HeatModel": "model.modeling_heat",
    "HeatTokenizer": "model.tokenization_heat",
    "Predictor": "hub.loading",
    "analyze": "jobs.job",
    "analyze_frame": "jobs.frames",
    "evaluate": "evaluation.job",
    "discover": "analysis.discovery",
    "find_themes": "analysis.themes",
    "group_themes": "analysis.themes",
    "export": "hub.export",
    "load": "hub.loading",
    "load_absa_dataset": "data.corpora",
    "train": "training.job",
    "result_features": "jobs.frames",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


when_transformers_is_imported(lambda: import_module(".hub.registration", __name__))
