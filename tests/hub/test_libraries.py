"""What we rely on in torch, transformers and ONNX Runtime, and the versions of them that we admit."""

import configparser
from unittest import mock

import onnxruntime
import pytest
import torch
from packaging.requirements import Requirement
from packaging.version import Version
from transformers import pipeline

from modeling_heat import AspectSentimentPipeline, HeatError, Predictor, export, load

from ..support import EXAMPLE, ROOT


def test_the_device_is_heeded_under_torch_distributed(trained, tmp_path, monkeypatch):
    """The meta device stands in for a GPU."""
    absa = load(trained("static"))
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if torch.backends.mps.is_built() else "lo")
    torch.distributed.init_process_group("gloo", init_method=(tmp_path / "group").as_uri(), rank=0, world_size=1)
    try:
        moved = AspectSentimentPipeline(absa.model, absa.tokenizer, device=torch.device("meta"))
    finally:
        torch.distributed.destroy_process_group()
    assert moved.device.type == moved.model.device.type == "meta"


def test_num_workers_is_taken_as_stock_pipelines_take_it(trained, toy):
    absa = pipeline("aspect-sentiment", model=str(trained("static")), num_workers=2)
    assert absa([EXAMPLE], ["food"]) == toy([EXAMPLE], ["food"], num_workers=2) == toy([EXAMPLE], ["food"])


@pytest.mark.parametrize("weight", ["classifier.bias", "mention_scale"])
def test_nan_is_an_error_and_no_verdict(trained, weight):
    absa = load(trained("static"))
    absa.model.state_dict()[weight].fill_(torch.nan)
    with pytest.raises(HeatError, match="NaN"):
        absa(EXAMPLE, ["food"])


@pytest.mark.parametrize("kind", ["contextual", "matched"])
def test_half_precision_bears_a_row_of_zeros(trained, kind):
    """Padding's vector is one, and so is that of a word that GloVe lacks."""
    absa, questions = load(trained(kind)), ([EXAMPLE, "The soup"], ["food", "the waiter and staff"])
    absa.model.get_input_embeddings().weight.data[absa.tokenizer.pad_token_id] = 0
    exact = [result["mention_score"] for row in absa(*questions) for result in row]
    absa.model.half()
    assert [result["mention_score"] for row in absa(*questions) for result in row] == pytest.approx(exact, abs=0.02)


def test_the_advice_for_a_gpu_removes_the_cpu_runtime_first(monkeypatch):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(HeatError, match="pip uninstall onnxruntime && pip install onnxruntime-gpu"):
        Predictor.load(ROOT / "tests" / "fixtures" / "format-1-onnx", device="cuda:0")


def test_export_says_when_the_tracing_exporter_is_gone(trained, tmp_path):
    with mock.patch("torch.onnx.export", lambda model, args: None), pytest.raises(HeatError, match="Export with torch"):
        export(trained("static"), tmp_path)
    assert not any(tmp_path.iterdir())


def test_versions_are_capped_at_a_major_release_alone_and_admit_the_tested_ones():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    lines = "\n".join([setup["options"]["install_requires"], *setup["options.extras_require"].values()]).splitlines()
    admitted = {requirement.name: requirement.specifier for requirement in map(Requirement, filter(None, lines))}
    caps = {name: Version(part.version) for name in admitted for part in admitted[name] if part.operator == "<"}
    assert "torch" not in caps and all(len(cap.release) == 1 for cap in caps.values())
    for line in (ROOT / "constraints.txt").read_text().splitlines()[1:]:
        name, version = line.split("==")
        assert name not in admitted or version in admitted[name], name
