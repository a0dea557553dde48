"""The ATen ops that qfft takes.

A rule gets the op's arguments by name, with `x` for the first, and `b` (the builder), `element`
(the result's type), `fake` (torch's result) and `fakes` (torch's positional arguments). It ignores
those that it does not name.
"""

from qfft.torch import _glue, _kernels

KERNELS = _kernels.RULES
RULES = _glue.RULES | KERNELS
