"""Where ONNX Runtime runs a model, and on how many threads."""

import os
import warnings

import onnxruntime
import pytest
import torch

from modeling_heat import HeatError, Predictor, load
from modeling_heat.inference import onnx_backend

from ..support import ROOT

FIXTURES = ROOT / "tests" / "fixtures"
VERSION_1 = "3:memory:/box\n2:cpu,cpuacct:/box\n"


@pytest.fixture
def container(tmp_path, monkeypatch):
    """Make this a machine of 64 cores, with the control groups given."""
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    monkeypatch.setattr(onnx_backend, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(onnx_backend, "_ALL_GROUPS", tmp_path)

    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content)

    yield write
    torch.set_num_threads(1)


def version_1(group, quota):
    return {"own": VERSION_1, f"{group}/cpu.cfs_quota_us": f"{quota}\n", f"{group}/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 64),
        ({"own": "0::/\n", "cpu.max": "max 100000\n"}, 64),
        ({"own": "0::/\n", "cpu.max": "200000 100000\n"}, 2),
        ({"own": "0::/\n", "cpu.max": "10000 100000\n"}, 1),
        ({"own": "0::/\n", "cpu.max": "9000000 100000\n"}, 64),
        ({"own": "0::/pod/box\n", "pod/box/cpu.max": "max 100000\n", "pod/cpu.max": "125000 50000\n"}, 3),
        (version_1("cpu,cpuacct/box", 400000), 4),
        (version_1("cpu,cpuacct", 300000), 3),  # Docker shows the container's own group as the root
        (version_1("cpu,cpuacct", -1), 64),
    ],
)
def test_usable_cores_are_within_the_cpu_quota(container, files, cores):
    container(files)
    assert onnx_backend.usable_cores() == cores


def test_both_backends_keep_to_the_quota_unless_told_otherwise(container, monkeypatch):
    def threads(**options):
        predictor = Predictor.load(FIXTURES / "format-1-onnx", **options)
        return predictor.backend.session.get_session_options().intra_op_num_threads

    container({"own": "0::/\n", "cpu.max": "200000 100000\n"})
    torch.set_num_threads(8)
    assert (threads(), threads(threads=3)) == (2, 3)
    load(FIXTURES / "format-1-static")
    assert torch.get_num_threads() == 2
    monkeypatch.setenv("OMP_NUM_THREADS", "5")
    assert onnx_backend.usable_cores() == 5
    with pytest.raises(HeatError, match="threads is 0"):
        threads(threads=0)


@pytest.fixture
def asked_for_cuda(monkeypatch):
    """Pretend that onnxruntime-gpu is installed. The list says of each session whether it was opened on CUDA."""
    asked, open_session = [], onnxruntime.InferenceSession

    def on_the_cpu(*arguments, providers, **options):
        asked.append("CUDA" in str(providers))
        return open_session(*arguments, providers=["CPUExecutionProvider"], **options)

    monkeypatch.setattr(onnx_backend, "has_cuda", lambda: True)
    monkeypatch.setattr(onnxruntime, "InferenceSession", on_the_cpu)
    return asked


@pytest.mark.parametrize("model", [None, FIXTURES / "format-1-int8"])
def test_int8_is_never_sent_to_cuda(asked_for_cuda, model):
    with warnings.catch_warnings(action="error"):
        Predictor.load(model)
    with pytest.warns(UserWarning, match="int8 model runs on the CPU"):
        Predictor.load(model, backend="int8", device="cuda:0")
    assert asked_for_cuda == [False, False]


def test_an_exact_export_still_goes_to_cuda(asked_for_cuda):
    Predictor.load(FIXTURES / "format-1-onnx")
    assert asked_for_cuda == [True]
