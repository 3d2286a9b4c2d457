"""Aspect-level sentiment analysis with HEAT. Importing this package registers it with transformers."""

from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer
from transformers.pipelines import PIPELINE_REGISTRY

from .analysis.job import analyze
from .configuration_heat import TASK as _TASK
from .configuration_heat import HeatConfig
from .data.corpora import load_absa_dataset
from .errors import HeatError
from .loading import STARTER as _STARTER
from .loading import load
from .modeling_heat import HeatModel
from .pipeline_heat import AspectSentimentPipeline
from .tokenization_heat import HeatTokenizer

__all__ = [
    "AspectSentimentPipeline",
    "HeatConfig",
    "HeatError",
    "HeatModel",
    "HeatTokenizer",
    "analyze",
    "load",
    "load_absa_dataset",
]

AutoConfig.register(HeatConfig.model_type, HeatConfig)
AutoModel.register(HeatConfig, HeatModel)
AutoModelForSequenceClassification.register(HeatConfig, HeatModel)
AutoTokenizer.register(HeatConfig, HeatTokenizer)
PIPELINE_REGISTRY.register_pipeline(
    _TASK,
    pipeline_class=AspectSentimentPipeline,
    pt_model=AutoModel,
    type="text",
    default={"model": (str(_STARTER), "main")},
)
