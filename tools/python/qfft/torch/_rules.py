"""The ATen ops that qfft takes.

A rule gets the op's arguments by name, with `x` for the first, and `b` (the builder), `element`
(the first result's type), `fake` (torch's result) and `fakes` (torch's positional arguments). It
ignores those that it does not name.
"""

from collections.abc import Callable

from qfft._ir import Tensor
from qfft.torch import _glue, _kernels, _layers, _recurrent, _sampling

KERNELS: dict[str, Callable[..., Tensor | list[Tensor]]] = {
    **_kernels.RULES,
    **_layers.LAYERS,
    **_recurrent.RULES,
}
RULES = {**_glue.RULES, **_layers.REDUCTIONS, **_sampling.RULES, **KERNELS}
