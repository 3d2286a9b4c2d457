import pytest
from transformers import AutoTokenizer

from modeling_heat import HeatError, HeatTokenizer, load

from ..support import EXAMPLE


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta"])
def test_ids_and_offsets_are_the_wrapped_tokenizers_before_and_after_a_reload(family, encoders, tmp_path):
    original = AutoTokenizer.from_pretrained(encoders[family])
    wrapped = HeatTokenizer.wrap(original, ["food", "service"])
    wrapped.save_pretrained(tmp_path)
    expected = original(EXAMPLE, return_offsets_mapping=True)
    for tokenizer in (wrapped, HeatTokenizer.from_pretrained(tmp_path)):
        encoding = tokenizer(EXAMPLE, " SERVICE", return_offsets_mapping=True)
        assert (encoding.input_ids, encoding.offset_mapping) == (expected.input_ids, expected.offset_mapping)
        assert encoding.aspect_ids == 1


def test_special_tokens_in_a_review_are_text(toy):
    assert toy.tokenizer("[PAD] [SEP]").input_ids.count(toy.tokenizer.sep_token_id) == 1


@pytest.mark.parametrize(
    ("texts", "aspects", "message"),
    [
        (["a"], ["parking"], "does not know the aspect 'parking'.*food, price, service"),
        (["a", "b"], ["food"], "2 texts and 1 aspects"),
        (["a", 3], "food", "position 1 is a int"),
        ("a", " ", "blank"),
    ],
)
def test_mistakes_are_named(toy, texts, aspects, message):
    with pytest.raises(HeatError, match=message):
        toy.tokenizer(texts, aspects)


def test_a_text_too_long_for_the_encoder_is_refused_unless_truncation_is_asked_for(trained):
    absa, text = load(trained("contextual")), EXAMPLE * 20
    with pytest.raises(HeatError, match="the encoder takes 64"):
        absa.model(**absa.tokenizer(text, "food", return_tensors="pt"))
    output = absa.model(**absa.tokenizer(text, "food", truncation=True, return_tensors="pt"))
    assert output.aspect_attention.shape == (1, 64)
