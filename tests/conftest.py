import os
import socket
from typing import NamedTuple

from .hub.loopback import HUB

# Set before the Hub's libraries are imported, so that no test can reach a real Hub.
os.environ.update(HF_ENDPOINT=HUB.url, HF_HUB_OFFLINE="1", TOKENIZERS_PARALLELISM="false")

import pytest
import torch
from hypothesis import settings

from modeling_heat import load
from modeling_heat.cli import main

from .support import save_tiny_encoder, toy_rows, write_csv

torch.set_num_threads(1)  # as in the subprocesses, whose results must match to the bit
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


class Finished(NamedTuple):
    status: int
    out: str
    err: str


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@pytest.fixture
def command(capsys, monkeypatch):
    """Run `heat-absa` in this process."""
    monkeypatch.setenv("COLUMNS", "120")

    def run(*arguments, status=0):
        capsys.readouterr()
        finished = Finished(main([str(argument) for argument in arguments]), *capsys.readouterr())
        assert finished.status == status, finished.err
        return finished

    return run


@pytest.fixture
def refusal(command):
    """Run a command that must fail, and give its one message."""

    def run(*arguments):
        finished = command(*arguments, status=1)
        assert finished.err.count("heat-absa: ") == 1 and "Traceback" not in finished.err
        return finished.err.partition("heat-absa: ")[2]

    return run


@pytest.fixture
def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@pytest.fixture(scope="session")
def toy_file(tmp_path_factory):
    return write_csv(tmp_path_factory.mktemp("toy") / "toy.csv", [("text", "aspect", "label", "term"), *toy_rows(300)])


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    families = ("bert", "roberta", "xlm-roberta")
    return {family: save_tiny_encoder(tmp_path_factory.mktemp(family), family) for family in families}


@pytest.fixture(scope="session")
def trained(tmp_path_factory, toy_file, encoders):
    """Folders of models trained on the toy reviews, by kind. Each is trained when first asked for."""
    tuned = ["--recipe", "accurate", "--frozen_layers", 0, "--encoder_learning_rate", 0.003, "--learning_rate", 0.01]
    tuned += ["--bf16", "false", "--num_train_epochs", 3]
    thorough = ["--num_train_epochs", 20, "--learning_rate", 0.02, "--eval_strategy", "no", "--save_strategy", "no"]
    thorough += ["--set", "word_dropout=0"]  # in a toy review, a dropped word leaves nothing to learn from
    matched = ["--set", "aspect_attention=matched", "--set", "aspect_encoding=encoder", "--set", "reads_context=true"]
    matched += ["--set", "extracts_opinions=true"]
    kinds = {
        "static": ["--recipe", "fast", "--static_vectors", "random", "--set", "projection_size=16", *thorough],
        "paper": ["--recipe", "paper", "--static_vectors", "random", "--num_train_epochs", 2],
        "contextual": [*tuned, "--encoder", encoders["roberta"]],
        "joined": [*tuned, "--encoder", encoders["bert"], "--static_vectors", "random", "--set", "freeze_encoder=true"],
        "matched": [*tuned, "--encoder", encoders["bert"], *matched],
        "multilingual": [*tuned, "--encoder", encoders["xlm-roberta"], "--set", "aspect_encoding=table"],
    }
    root = tmp_path_factory.mktemp("models")

    def folder(kind):
        if not (root / kind).exists():
            flags = ["--train_file", toy_file, "--output_dir", root / kind, "--set", "hidden_size=12", *kinds[kind]]
            assert main(["train", "--language", "en", *map(str, flags)]) == 0
        return root / kind

    return folder


@pytest.fixture(scope="session")
def toy(trained):
    """A pipeline that has learned the toy reviews."""
    return load(trained("static"))


@pytest.fixture(scope="session")
def starter():
    return load()
