"""ONNX export and inference."""

from importlib.util import find_spec

from ..errors import HeatError

if not (find_spec("onnx") and find_spec("onnxruntime")):
    raise HeatError("ONNX needs the onnx extra. In the project's folder, run: pip install '.[onnx]'")
