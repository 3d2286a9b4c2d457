"""Any number of threads gives the predictor's own results."""

import threading
from functools import partial
from random import Random

import numpy as np
import pytest

from modeling_heat import Predictor
from modeling_heat.inference.names import Aspect
from modeling_heat.inference.onnx_backend import OnnxBackend
from modeling_heat.jobs.progress import Cancelled
from modeling_heat.jobs.threads import ThreadedPredictor

from ..support import approximately, write_csv
from .support import ADS, APP_REVIEWS

TEXTS = [" ".join(Random(seed).sample(APP_REVIEWS + ADS, seed % 4)) for seed in range(24)]


@pytest.fixture(scope="module")
def predictor():
    return Predictor.load(threads=1)


@pytest.fixture(autouse=True)
def small_slices(monkeypatch):
    monkeypatch.setattr("modeling_heat.jobs.threads._SLICE_CHARACTERS", 150)


def test_slices_give_the_readings_of_the_whole_list(predictor):
    threaded = ThreadedPredictor(predictor, 3, lambda: None)
    inputs = [*TEXTS, {"text": TEXTS[1], "heading": "Cons"}, TEXTS[1]]
    for ours, theirs in zip(threaded.read_fully(inputs, ["ads"]), predictor.read_fully(inputs, ["ads"]), strict=True):
        # The head runs in floats, whose sums differ in the last digit with the size of the batch.
        assert list(ours[:3]) == approximately(list(theirs[:3]), 1e-5)
        assert np.allclose(ours.vectors, theirs.vectors, atol=1e-5)
    ours, theirs = (one.sentence_scores(inputs, [Aspect("ads"), Aspect("sound")]) for one in (threaded, predictor))
    assert all(map(partial(np.allclose, atol=1e-5), ours, theirs)) and threaded.read([], ["ads"]) == []


def test_two_cores_work_at_once_and_write_the_files_of_one(command, tmp_path, monkeypatch):
    source, answer = write_csv(tmp_path / "in.csv", [("id", "review"), *enumerate(TEXTS)]), OnnxBackend.answer
    meeting, met = threading.Barrier(2, timeout=20), threading.Event()

    def waiting_for_another(backend, inputs, aspects):
        if inputs.input_ids.shape[1] > 20 and not met.is_set():  # a review, and not the trial of the header
            meeting.wait()
            met.set()
        return answer(backend, inputs, aspects)

    def files(cores):
        monkeypatch.setenv("OMP_NUM_THREADS", str(cores))
        paths = [tmp_path / f"{cores}.csv", tmp_path / f"{cores}.json"]
        command("analyze", source, "--aspects", "ads,sound", "--output", paths[0], "--saved_themes", paths[1])
        return [path.read_bytes() for path in paths]

    alone = files(1)
    monkeypatch.setattr(OnnxBackend, "answer", waiting_for_another)
    assert files(2) == alone and met.is_set()


def test_cancelling_stops_before_the_next_batch(predictor, monkeypatch):
    answer, batches = OnnxBackend.answer, []
    monkeypatch.setattr(OnnxBackend, "answer", lambda *given: batches.append(1) or answer(*given))

    def check():
        if len(batches) == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        ThreadedPredictor(predictor, 1, check).read(TEXTS, ["ads"])
    assert len(batches) == 2
