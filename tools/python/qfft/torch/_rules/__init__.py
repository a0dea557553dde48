"""The ATen ops that qfft takes.

A rule gets the op's arguments by name, with `x` for the first, and `b` (the builder), `element`
(the first result's type), `fake` (torch's result) and `fakes` (torch's positional arguments). It
ignores those that it does not name.
"""

from collections.abc import Callable

from qfft._ir import Tensor
from qfft.torch._rules import (
    _glue,
    _layers,
    _quantizers,
    _recurrent,
    _sampling,
    _transforms,
    _views,
)

KERNELS: dict[str, Callable[..., Tensor | list[Tensor]]] = {
    **_transforms.RULES,
    **_quantizers.RULES,
    **_layers.LAYERS,
    **_recurrent.RULES,
}
RULES = {**_glue.RULES, **_views.RULES, **_layers.REDUCTIONS, **_sampling.RULES, **KERNELS}
