"""Static, contextual and joined token vectors."""

import socket

import pytest
import torch
from transformers import AutoModel

from modeling_heat import HeatError, load
from modeling_heat.data.labelled import TableOptions
from modeling_heat.data.sources import load_training_data
from modeling_heat.training.building import build_model
from modeling_heat.training.recipe import load_recipe

from ..support import EXAMPLE


def same_weights(model, source):
    original = AutoModel.from_pretrained(source).state_dict()
    return [torch.equal(value, original[name]) for name, value in model.tokens.encoder.state_dict().items()]


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta"])
def test_pretrained_weights_survive_construction(family, encoders, toy_file):
    source = str(encoders[family])
    recipe = load_recipe("accurate").updated(encoder=source, static_vectors=source)
    model, _ = build_model(recipe, load_training_data(str(toy_file), None, None, TableOptions()))
    assert all(same_weights(model, source))
    table = AutoModel.from_pretrained(source).get_input_embeddings().weight.detach()
    centred = table - table.mean(0)
    torch.testing.assert_close(model.tokens.static.weight.detach(), 0.4 * centred / centred.std())


def test_the_lowest_layers_alone_can_be_kept(encoders, toy_file, tmp_path):
    source, data = str(encoders["bert"]), load_training_data(str(toy_file), None, None, TableOptions())
    model, _ = build_model(load_recipe("accurate").updated(encoder=source, encoder_layers=1), data)
    model.save_pretrained(tmp_path)
    ids = torch.tensor([[2, 7, 9, 3]])
    layers = AutoModel.from_pretrained(source)(ids, output_hidden_states=True).hidden_states
    assert len(layers) > 2
    torch.testing.assert_close(AutoModel.from_pretrained(tmp_path).tokens(ids, torch.ones_like(ids)), layers[1])
    with pytest.raises(HeatError, match="encoder_layers is 99"):
        build_model(load_recipe("accurate").updated(encoder=source, encoder_layers=99), data)


def test_a_frozen_encoder_stays_frozen_through_training_and_a_reload(trained, encoders):
    model = AutoModel.from_pretrained(trained("joined")).train()
    assert all(same_weights(model, encoders["bert"]))
    assert not any(value.requires_grad for value in model.tokens.encoder.parameters())
    assert not model.tokens.encoder.training
    assert model.tokens.layer_mix.requires_grad and model.tokens.layer_mix.std() > 0


def test_a_fine_tuned_encoder_learns(trained, encoders):
    assert not all(same_weights(AutoModel.from_pretrained(trained("contextual")), encoders["roberta"]))


@pytest.mark.parametrize(("kind", "width"), [("static", 16), ("contextual", 16), ("joined", 116)])
def test_each_mode_reloads_without_a_network_or_its_source(kind, width, trained, encoders, monkeypatch):
    folder = trained(kind)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("a connection was opened"))
    absa = load(folder)
    assert absa.model.tokens.size == width
    assert absa(EXAMPLE, ["food"], mention_threshold=0)[0]["label"] in absa.model.config.labels
    for file in folder.glob("*.json"):
        assert str(encoders["bert"].parent) not in file.read_text(encoding="utf-8")
