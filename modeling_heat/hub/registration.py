"""Importing this file registers HEAT with the Auto classes and `pipeline`."""

from transformers import AutoConfig, AutoModel, AutoModelForSequenceClassification, AutoTokenizer
from transformers.pipelines import PIPELINE_REGISTRY

from ..model.configuration_heat import TASK, HeatConfig
from ..model.modeling_heat import HeatModel
from ..model.tokenization_heat import HeatTokenizer
from ..storage.folders import STARTER
from .pipeline_heat import AspectSentimentPipeline

AutoConfig.register(HeatConfig.model_type, HeatConfig)
AutoModel.register(HeatConfig, HeatModel)
AutoModelForSequenceClassification.register(HeatConfig, HeatModel)
AutoTokenizer.register(HeatConfig, HeatTokenizer)
PIPELINE_REGISTRY.register_pipeline(
    TASK,
    pipeline_class=AspectSentimentPipeline,
    pt_model=AutoModel,
    type="text",
    default={"model": (str(STARTER), "main")},
)
