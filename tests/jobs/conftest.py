import pytest


@pytest.fixture
def model(trained):
    """A model that has learned the toy reviews, and reads no statements."""
    return trained("static")
