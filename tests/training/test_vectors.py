import gzip

import pytest
from transformers import AutoTokenizer

from modeling_heat import HeatError
from modeling_heat.training.vectors import load_pretrained, load_static

from ..support import tiny_encoder_config

GLOVE = b"soup 1 2 3\nSoup 9 9 9\ngreat 0.5 -1 0\n"


@pytest.mark.parametrize(
    "content", [GLOVE, b"3 3\n" + GLOVE, gzip.compress(GLOVE), GLOVE.replace(b"\n", b" \r\n")], ids=range(4)
)
def test_glove_and_word2vec_files(tmp_path, content):
    (tmp_path / "vectors.txt").write_bytes(content)
    tokenizer, table, _ = load_static(str(tmp_path / "vectors.txt"), [])
    ids = tokenizer("Great SOUP today", add_special_tokens=False).input_ids
    assert table[ids].tolist() == [[0.5, -1, 0], [1, 2, 3], [0, 0, 0]]


@pytest.mark.parametrize("line", [b"bread 1 2\n", b"bread 1 x 3\n", b"bread 1 nan 3\n", b"\xff 1 2 3\n"])
def test_a_bad_line_is_an_error(tmp_path, line):
    (tmp_path / "vectors.txt").write_bytes(GLOVE + line)
    with pytest.raises(HeatError, match=r"line \d.*Expected GloVe"):
        load_static(str(tmp_path / "vectors.txt"), [])


def test_an_encoder_that_needs_sentencepiece_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr("modeling_heat.training.vectors.find_spec", lambda name: None)
    tiny_encoder_config("deberta-v2").save_pretrained(tmp_path)
    (tmp_path / "spm.model").write_bytes(b"\n\x0e\n\x05[PAD]")
    with pytest.raises(HeatError, match="pip install sentencepiece") as refused:
        load_pretrained(AutoTokenizer, str(tmp_path))
    assert "tiktoken" not in str(refused.value).replace(str(tmp_path), "")
