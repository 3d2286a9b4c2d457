import pytest

from modeling_heat import Predictor, export

from ..support import save_statement_model
from .support import serving


@pytest.fixture(scope="package")
def folder(tmp_path_factory):
    """An int8 export of a random model that extracts opinions and reads statements."""
    root = tmp_path_factory.mktemp("served")
    save_statement_model(root / "checkpoint")
    export(root / "checkpoint", root / "int8", quantize=True)
    return root / "int8"


@pytest.fixture(scope="package")
def predictor(folder):
    return Predictor.load(folder)


@pytest.fixture(scope="package")
def server(folder):
    with serving(folder, "--threads", 2) as running:
        yield running
