"""Writes MLIR functions for the importers. The dialect checks and infers its own ops."""

from qfft._ir.builder import Builder, Dim, Size, Tensor, Unsupported

__all__ = ["Builder", "Dim", "Size", "Tensor", "Unsupported"]
