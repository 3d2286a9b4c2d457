"""What the starter learns from, and its build."""

import json
import os
import re
from pathlib import Path
from random import Random

import pytest
import torch
from scripts.starter.catalogue import catalogue
from scripts.starter.texts import Domain
from transformers import AutoModel, BertTokenizer

from modeling_heat import Predictor, load
from modeling_heat.data.corpora import load_corpus
from modeling_heat.hub.record import read_record
from modeling_heat.inference.onnx_backend import OnnxBackend
from modeling_heat.inference.predictor import BasePredictor
from modeling_heat.model.losses import UNKNOWN
from modeling_heat.storage.folders import STARTER
from scripts.benchmarks.transfer_suite import DOMAINS
from scripts.starter import augmentation, batches, build, fitting, mixture, packing
from scripts.starter.drawing import Drawer, Mixture
from scripts.starter.own_data import read_line, written

from ..support import EXAMPLE, ROOT, approximately, needs_corpora, tiny_encoder_config

NOTHING = mixture.HeldOut([], [])


def key(text):
    return re.sub(r"[\W_]", "", text.casefold()) or text


def marks(text):
    return [
        (remark.aspects, remark.label, [text.text[start:end] for start, end in remark.terms + remark.phrases])
        for remark in text.remarks
    ]


@pytest.fixture(scope="module")
def domains():
    return list(written())


def test_the_written_sentences_are_many_and_leave_out_the_unseen_products(domains):
    texts = {text.text for domain in domains for text in domain.texts}
    assert len(domains) >= 200 and len(texts) >= 16_000
    assert not [domain.name for domain in domains if re.search("bag|boot|keyboard|head(set|phone)", domain.name)]
    cases = {key(json.loads(line)["text"]) for line in mixture.CASES.read_text(encoding="utf-8").splitlines()}
    assert not cases & {key(sentence) for text in texts for sentence in mixture.sentences(text)}


def test_the_catalogue_is_that_of_the_written_sentences():
    assert (ROOT / "modeling_heat/analysis/catalogue.tsv").read_text(encoding="utf-8") == catalogue()


@needs_corpora
@pytest.mark.slow
def test_no_measured_text_is_in_the_training_data():
    """The held-out texts are gathered again here, SemEval's and OATS' straight from every file."""
    from xml.etree import ElementTree

    root = Path(os.environ["HEAT_DATA_DIR"])
    files = [*root.glob("semeval*/*"), *root.glob("oats/*"), *root.glob("mams*/[vt][ae]*.xml")]
    held_out = {node.text for file in files for node in ElementTree.parse(file).iter("text") if node.text}
    for name in ("dmaste", *(f"transfer-{domain}" for domain in DOMAINS)):
        corpus = load_corpus(name)
        held_out |= {example["text"] for example in corpus.validation + corpus.test}
    assert len(held_out) > 40_000
    whole = {key(text) for text in held_out}
    long = {key(text) for text in held_out if len(re.findall(r"\S*\w\S*", text)) > 4}  # "Love it ! ! !" has two words

    gathered, guard = mixture.gather(None)
    assert Mixture(gathered, guard).sizes["named"] > 6000  # the real reviews that a larger model has labelled
    texts, random = [text.text for domain in gathered for text in domain.texts], Random(0)
    for drawer in (Drawer(domain, guard) for domain in gathered):
        texts += [drawer.text(random).text for _ in range(100)]
    assert len(texts) > 70_000 and not whole & set(map(key, texts))
    assert not long & {key(sentence) for text in texts for sentence in mixture.sentences(text)}


def test_a_variant_that_spells_a_held_out_text_is_never_drawn():
    lines = [read_line(line, "lamp") for line in ("+ {Nice} [lamp]", "- {Too dim}")]
    domain, random = Domain("written", "lamps", {"lamp": ["lamp"]}, lines), Random(0)
    for guard, is_drawn in ((NOTHING, True), (mixture.HeldOut(["nicelamptoodim"], []), False)):
        drawer = Drawer(domain, guard)
        assert ("nicelamptoodim" in {key(drawer.text(random).text) for _ in range(300)}) == is_drawn


def test_a_line_gives_its_text_and_marks():
    text = read_line("* <~> Hi.\\n<+ lid; size> {Neat} [lid], <- none> {won't} buy <x liquid>", "mixed")
    assert (text.text, text.absent) == ("Hi.\nNeat lid, won't buy", ("liquid",))
    assert marks(text) == [(("lid", "size"), "positive", ["lid", "Neat"]), (("overall",), "negative", ["won't"])]


def test_marks_follow_their_words_through_every_rearrangement(domains):
    random, texts = Random(0), [text for domain in domains[:20] for text in domain.texts]
    for _ in range(300):
        parts = random.sample(texts, 2)
        joined = augmentation.roughened(augmentation.join(parts, random), random)
        for (_, _, before), (_, _, after) in zip(marks(parts[0]) + marks(parts[1]), marks(joined), strict=True):
            assert [key(re.sub("â€™|&#39;", "", words)) for words in after if re.search(r"\w", words)] == [
                key(re.sub("â€™", "", words)) for words in before if re.search(r"\w", words)
            ]
        assert marks(augmentation.scored("lid", "the lid", random))[0][2][0] == "the lid"


def test_each_sentence_is_taught_its_own_verdict():
    predictor, text = Predictor.load(), read_line("* <+ lid> {Neat} [lid]. <- price> {Too dear}.", "mixed")
    passages = batches.encode_passages([text.text], predictor.tokenizer, predictor.settings)
    builder = batches.BatchBuilder(passages, predictor.settings.labels)
    builder.mark_opinions(0, text)
    builder.ask(0, text, [batches.Question(batches.Aspect("price"), [text.remarks[1]], True)])
    batch = builder.tensors(predictor.names)  # [CLS] neat lid . too dear . [SEP]
    assert batch["spans"].tolist() == [[0, 4], [4, 8]] and batch["mention_labels"].tolist() == [0, 1]
    assert batch["labels"].tolist() == [[0, 0, 0], [1, 0, 0]] and batch["link_labels"][0].nonzero().tolist() == [[1, 2]]
    assert batch["tag_labels"][0].nonzero().tolist() == [[1, 2], [1, 3], [2, 0], [2, 1], [4, 2], [4, 3], [5, 2]]
    assert batch["relevance_labels"][1].tolist() == [UNKNOWN, 0, 0, UNKNOWN, 1, 1, UNKNOWN, UNKNOWN]


def test_packing_gives_the_encoders_own_states():
    absa, texts = load(device="cpu"), ["Fine.", EXAMPLE, "Good lamp", EXAMPLE * 3]
    ids, mask = absa.tokenizer(texts, padding=True, return_tensors="pt").values()
    with torch.no_grad():
        packed, padded = packing.packed_states(absa.model.tokens.encoder, ids, mask), absa.model.tokens(ids, mask)
    torch.testing.assert_close(packed[mask > 0], padded[mask > 0], atol=1e-4, rtol=0)


def test_the_bundled_starter_learned_from_the_model_labelled_reviews():
    lines = [line for file in (ROOT / "scripts/starter/named").glob("*.txt") for line in file.read_text().splitlines()]
    learned = int(re.search(r"([\d,]+) are reviews", read_record(STARTER)["method"])[1].replace(",", ""))
    assert 6000 < learned <= sum(not line.startswith("@") for line in lines)


def test_a_stopped_build_goes_on_and_gives_a_starter_with_its_int8_graph(domains, starter, tmp_path, monkeypatch):
    """On two domains, with a tiny encoder in the place of the pretrained one."""
    vocabulary = starter.tokenizer.get_vocab().items()
    plain = {f"[unused{row - 5}]" if 104 <= row < 999 else token: row for token, row in vocabulary}
    BertTokenizer(vocab=plain).save_pretrained(encoder := tmp_path / "encoder")
    config = tiny_encoder_config(vocab_size=len(plain))
    config.max_position_embeddings = 512
    AutoModel.from_config(config).save_pretrained(encoder)
    drawn = []

    def draw(*arguments):
        drawn.append(arguments[-1].random())
        if len(drawn) == 3:
            raise KeyboardInterrupt
        return batches.draw_batch(*arguments)

    monkeypatch.setattr(build, "draw_batch", draw)
    monkeypatch.setattr(fitting, "_SAVE_SECONDS", 0)
    rounds = [build.Round(1, 1, 0), build.Round(2, 4, 1)]
    arguments = Mixture(domains[:2], NOTHING), tmp_path / "work", tmp_path / "starter", str(encoder), rounds
    with pytest.raises(KeyboardInterrupt):
        build.build(*arguments)
    build.build(*arguments)
    assert drawn[3:] == [drawn[2]]

    exact = Predictor.load(tmp_path / "starter")
    assert len({*exact.tokenizer.encode("👍👎👎🏽", add_special_tokens=False).ids}) == 2
    int8 = BasePredictor(exact.settings, exact.names, OnnxBackend(tmp_path / "starter/int8.onnx", 0))
    ours, theirs = (run(EXAMPLE, ["food"], mention_threshold=0)[0]["scores"] for run in (int8, exact))
    assert ours == approximately(theirs, 0.02)
