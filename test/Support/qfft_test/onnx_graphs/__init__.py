"""Random ONNX graphs, in any opset."""

from .exporters import write_as_exporters_do
from .growth import random_graph

__all__ = ["random_graph", "write_as_exporters_do"]
