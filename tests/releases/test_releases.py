"""What earlier releases promised.

`*-flags.json` lists each release's commands and flags. Each zip file is a model of `tests/fixtures` as that release
saved it, with that release's own code. Never make them again.
"""

import json
import re
import shutil
from pathlib import Path

import pytest

from modeling_heat import load
from modeling_heat.cli import main

from ..support import EXAMPLE, ROOT, approximately, run_python

HERE = Path(__file__).parent
ASPECTS = ["food", "service"]

WITH_ITS_OWN_CODE = f"""
from transformers import AutoModel, AutoTokenizer, pipeline
model = AutoModel.from_pretrained("saved", trust_remote_code=True)
tokenizer = AutoTokenizer.from_pretrained("saved", trust_remote_code=True)
absa = pipeline("aspect-sentiment", model="saved", trust_remote_code=True)
absa.save_pretrained("again")
pipelines = [absa, pipeline("aspect-sentiment", model="again", trust_remote_code=True)]
pipelines.append(type(absa)(model, tokenizer))
scores = [[result["scores"] for result in one({EXAMPLE!r}, {ASPECTS}, mention_threshold=0)] for one in pipelines]
print(json.dumps([scores, model(**tokenizer({EXAMPLE!r}, "food", return_tensors="pt")).logits.tolist()]))
"""


def scores(results):
    return [result["scores"] for result in results]


def code(folder):
    return {path.name: path.read_bytes() for path in folder.glob("*.py")}


def unpacked(name, place):
    shutil.unpack_archive(HERE / f"{name}.zip", place / "saved")
    return place / "saved"


@pytest.mark.parametrize("release", ["1.0", "1.1"])
def test_every_released_flag_is_still_there(release, capsys):
    for name, flags in json.loads((HERE / f"{release}-flags.json").read_bytes()).items():
        with pytest.raises(SystemExit, match="0"):
            main([name, "--help"])
        assert set(flags.split()) <= set(re.findall(r"--\w+", capsys.readouterr().out)), name


@pytest.mark.slow
@pytest.mark.parametrize("program", ["program_1_0.py", "program_1_1.py"])
def test_a_program_written_for_a_release_still_runs(program, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    run_python(HERE / program, cwd=tmp_path, env={"HF_HOME": str(tmp_path / "hf")})
    assert (tmp_path / "report.html").is_file()


@pytest.mark.slow
@pytest.mark.parametrize("start", ["sys.modules['modeling_heat'] = None", "import modeling_heat"])
@pytest.mark.parametrize("name", ["1.0-format-1-static", "1.1-format-2-matched"])
def test_a_checkpoint_with_a_releases_code_loads_with_and_without_this_package(name, start, tmp_path):
    absa = load(unpacked(name, tmp_path))
    expected = scores(absa(EXAMPLE, ASPECTS, mention_threshold=0))
    logits = absa.model(**absa.tokenizer(EXAMPLE, "food", return_tensors="pt")).logits.tolist()
    program = f"import json, sys; {start}\n{WITH_ITS_OWN_CODE}"
    done = run_python("-P", "-c", program, cwd=tmp_path, env={"HF_HOME": str(tmp_path / "hf")})
    assert json.loads(done.stdout) == approximately([[expected] * 3, logits])
    absa.save_pretrained(tmp_path / "ours")
    assert code(tmp_path / "again") in (code(tmp_path / "ours"), code(tmp_path / "saved")), "a mix of two releases"


def test_an_export_with_a_releases_code_answers_as_this_package_does(tmp_path):
    expected = scores(load(unpacked("1.1-format-2-onnx", tmp_path))(EXAMPLE, ASPECTS, mention_threshold=0))
    body = {"inputs": EXAMPLE, "parameters": {"aspects": ASPECTS, "mention_threshold": 0}}
    program = "import json, runpy, modeling_heat\n"
    program += f"print(json.dumps(runpy.run_path('saved/handler.py')['EndpointHandler']()({body})))"
    assert scores(json.loads(run_python("-c", program, cwd=tmp_path).stdout)) == approximately(expected)


@pytest.mark.parametrize("name", ["1.0-format-1-static", "1.1-format-2-matched"])
def test_saving_over_a_releases_folder_leaves_none_of_its_code(name, tmp_path):
    absa = load(folder := unpacked(name, tmp_path))
    for place in (folder, tmp_path / "fresh"):
        absa.save_pretrained(place)
    assert code(folder) == code(tmp_path / "fresh")
