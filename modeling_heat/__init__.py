"""Aspect-level sentiment analysis with HEAT.

Each name is imported when it is first used, so that a program that needs no torch waits for none. The Auto classes
are registered as soon as both this package and transformers are imported, in either order.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wrapt import register_post_import_hook

if TYPE_CHECKING:
    from .analysis.discovery import discover as discover
    from .analysis.frames import analyze_frame as analyze_frame
    from .analysis.frames import result_features as result_features
    from .analysis.job import analyze as analyze
    from .configuration_heat import HeatConfig as HeatConfig
    from .data.corpora import load_absa_dataset as load_absa_dataset
    from .errors import HeatError as HeatError
    from .evaluation.job import evaluate as evaluate
    from .exporting.export import export as export
    from .loading import Predictor as Predictor
    from .loading import load as load
    from .modeling_heat import HeatModel as HeatModel
    from .pipeline_heat import AspectSentimentPipeline as AspectSentimentPipeline
    from .tokenization_heat import HeatTokenizer as HeatTokenizer
    from .training.job import train as train

_HOMES = {
    "AspectSentimentPipeline": "pipeline_heat",
    "HeatConfig": "configuration_heat",
    "HeatError": "errors",
    "HeatModel": "modeling_heat",
    "HeatTokenizer": "tokenization_heat",
    "Predictor": "loading",
    "analyze": "analysis.job",
    "analyze_frame": "analysis.frames",
    "evaluate": "evaluation.job",
    "discover": "analysis.discovery",
    "export": "exporting.export",
    "load": "loading",
    "load_absa_dataset": "data.corpora",
    "train": "training.job",
    "result_features": "analysis.frames",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def _register(_: object) -> None:
    try:
        import_module(".registration", __name__)
    except ImportError as error:
        # One of the files below is what first imported transformers, and is half done. Its own hook tries again.
        if error.name not in _NEED_TRANSFORMERS:
            raise


_NEED_TRANSFORMERS = [
    f"{__name__}.{file}"
    for file in (
        "configuration_heat",
        "tokenization_heat",
        "embeddings_heat",
        "heads",
        "modeling_heat",
        "pipeline_heat",
    )
]
for _module in (*_NEED_TRANSFORMERS, "transformers"):
    register_post_import_hook(_register, _module)
