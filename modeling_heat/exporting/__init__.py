"""A checkpoint to an ONNX graph: tracing, quantising and checking it."""

from importlib.util import find_spec

from ..errors import HeatError

if not find_spec("onnx"):
    raise HeatError("Exporting needs the onnx extra. In the project's folder, run: pip install '.[onnx]'")
