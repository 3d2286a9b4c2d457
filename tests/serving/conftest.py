import pytest

from modeling_heat import AspectSentimentPipeline, HeatTokenizer, Predictor, export
from modeling_heat.training.vectors import word_tokenizer

from ..support import TERMS, WORDS, random_model, tiny_encoder_config
from .support import serving


@pytest.fixture(scope="package")
def folder(tmp_path_factory):
    """An int8 export of a random model that extracts opinions."""
    root, tokenizer = tmp_path_factory.mktemp("served"), HeatTokenizer.wrap(word_tokenizer(WORDS), aspect_hints={})
    encoder = {"encoder_config": tiny_encoder_config(), "static_size": 0, "max_passage_tokens": 64}
    heads = dict.fromkeys(("detects_mentions", "tags_terms", "extracts_opinions"), True)
    model = random_model(aspect_attention="matched", aspect_encoding="encoder", aspects=[*TERMS], **encoder, **heads)
    AspectSentimentPipeline(model, tokenizer, device="cpu").save_pretrained(root / "checkpoint")
    export(root / "checkpoint", root / "int8", quantize=True)
    return root / "int8"


@pytest.fixture(scope="package")
def predictor(folder):
    return Predictor.load(folder)


@pytest.fixture(scope="package")
def server(folder):
    with serving(folder, "--threads", 2) as running:
        yield running
