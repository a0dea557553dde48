"""Compiles an ONNX model whole, or the parts of it that qfft takes."""

from qfft._ir import Unsupported
from qfft.onnx._accelerate import Accelerated, accelerate
from qfft.onnx._import import Imported, import_model
from qfft.onnx._regions import Region, Report
from qfft.onnx._selection import Check

__all__ = [
    "Accelerated",
    "Check",
    "Imported",
    "Region",
    "Report",
    "Unsupported",
    "accelerate",
    "import_model",
]
