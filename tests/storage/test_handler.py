"""A saved folder's `handler.py`, in a process that lacks this package."""

import configparser
import json
import re
import shutil
import subprocess
import sys

import pytest

from modeling_heat import HeatError, export, load
from modeling_heat.inference.request_body import read_body

from ..support import EXAMPLE, ROOT, approximately, run_python

ASPECTS = ["food", "service"]
BODIES = [
    EXAMPLE,
    {"inputs": EXAMPLE},
    {"inputs": [EXAMPLE, "", {"text": "The bill is poor", "aspects": ["price"]}], "parameters": {"aspects": ASPECTS}},
    {"inputs": EXAMPLE, "parameters": {"aspects": ASPECTS, "mention_threshold": 0}, "options": {"use_cache": False}},
    {"inputs": [EXAMPLE, 7]},
]

# A program that loads the handler by its path, with the model's folder first on sys.path.
PROGRAM = """
import importlib.util, json, sys
folder, *blocked = sys.argv[1:]
sys.modules.update(dict.fromkeys(blocked))
sys.path.insert(0, folder)
spec = importlib.util.spec_from_file_location("handler.EndpointHandler", folder + "/handler.py")
module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
handler = module.EndpointHandler(folder)
for body in json.load(sys.stdin):
    try:
        print(json.dumps(handler(body)))
    except ValueError as error:
        print(json.dumps(str(error)))
"""


def check_answers(output, absa):
    *answers, mistake = map(json.loads, output.splitlines())
    expected = [absa(EXAMPLE), absa(EXAMPLE), absa(BODIES[2]["inputs"], ASPECTS)]
    assert answers == approximately([*expected, absa(EXAMPLE, ASPECTS, mention_threshold=0)])
    assert mistake.startswith("Input 1 is a int")


def requirements(folder):
    return [line for line in (folder / "requirements.txt").read_text().splitlines() if not line.startswith("#")]


@pytest.fixture(scope="module")
def exported(trained, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    export(trained("static"), folder)
    return folder


@pytest.mark.slow
def test_a_checkpoint_answers_without_the_package(trained, toy):
    arguments = "-B", "-c", PROGRAM, trained("static"), "modeling_heat", "onnxruntime", "accelerate", "datasets"
    check_answers(run_python(*arguments, input=json.dumps(BODIES)).stdout, toy)


def test_an_export_answers_without_torch_from_links_as_in_the_hubs_cache(exported, toy, tmp_path):
    for name in ("blobs", "snapshot"):
        (tmp_path / name).mkdir()
    for number, file in enumerate(exported.iterdir()):
        (tmp_path / "snapshot" / file.name).symlink_to(shutil.copy(file, tmp_path / "blobs" / str(number)))
    arguments = "-c", PROGRAM, tmp_path / "snapshot", "modeling_heat", "torch", "transformers", "onnx"
    check_answers(run_python(*arguments, input=json.dumps(BODIES)).stdout, toy)


@pytest.mark.slow
def test_an_export_answers_in_an_environment_with_its_requirements_alone(exported, toy, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path], check=True)
    python = [tmp_path / "bin" / "python", "-I", "-B"]
    install = ["install", "-q", "--no-compile", "-r", exported / "requirements.txt", "-c", ROOT / "constraints.txt"]
    subprocess.run([*python, "-m", "pip", *install], check=True)
    installed = subprocess.check_output([*python, "-m", "pip", "freeze"], text=True)
    assert not {"torch", "transformers", "heat-absa"} & {line.partition("==")[0] for line in installed.splitlines()}
    command = [*python, "-c", PROGRAM, exported]
    check_answers(subprocess.check_output(command, input=json.dumps(BODIES), text=True, cwd=tmp_path), toy)


def test_requirements_are_the_packages_own(trained, exported):
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    ours = setup["options"]["install_requires"].splitlines()
    assert requirements(trained("static")) == [line for line in ours if line.startswith(("torch", "transformers"))]
    assert requirements(exported) == [line for line in ours if line.startswith(("numpy", "onnxruntime", "tokenizers"))]


def test_a_save_replaces_our_handler_and_requirements_and_keeps_the_users(exported, trained, tmp_path):
    folder = shutil.copytree(exported, tmp_path / "model")
    (folder / "handler.py").write_text("mine")
    load(trained("static")).save_pretrained(folder)
    assert (folder / "handler.py").read_text() == "mine" and requirements(folder) == requirements(trained("static"))
    (folder / "requirements.txt").write_text("mine too")
    load(trained("static")).model.save_pretrained(folder)
    assert requirements(folder) == ["mine too"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ([EXAMPLE], "no 'inputs'"),
        ({"text": EXAMPLE}, "no 'inputs'"),
        ({"inputs": EXAMPLE, "aspects": ASPECTS}, "'aspects'. Put options under 'parameters'"),
        ({"inputs": EXAMPLE, "parameters": ASPECTS}, "'parameters' is a list"),
        ({"inputs": EXAMPLE, "parameters": {"inputs": EXAMPLE}}, "Unknown option 'inputs'"),
    ],
)
def test_a_wrong_body_is_named(body, cause):
    with pytest.raises(HeatError, match=cause):
        read_body(body)


def test_the_documented_use_of_an_export(exported, tmp_path):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/serving.md").read_text(encoding="utf-8"), re.DOTALL)
    shutil.copytree(exported, tmp_path / "my-export")
    blocked = "import sys; sys.modules.update(modeling_heat=None, torch=None, transformers=None)"
    shown = run_python("-c", f"{blocked}\n{example}\nprint(handler('The soup is great.')[0]['aspect'])", cwd=tmp_path)
    assert shown.stdout == "food\n"
