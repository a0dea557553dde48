"""Translates FX nodes by running them on fake tensors, and recording the ATen ops that they call.

So every spelling of an op, be it a function, a method or an operator, comes to one rule.
"""

import dataclasses
import itertools
from collections.abc import Callable
from typing import Any

import torch
from torch._dispatch.python import enable_python_dispatcher
from torch._subclasses.fake_tensor import FakeTensor
from torch.fx import Node, map_arg
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only

from qfft._ir import Tensor, Unsupported, views
from qfft.torch._builder import TorchBuilder, label_of
from qfft.torch._rules import KERNELS, RULES
from qfft.torch._tensors import element_of, to_numpy

_QUERIES = (
    "sym_size",
    "sym_stride",
    "sym_numel",
    "sym_storage_offset",
    "is_contiguous",
    "sym_is_contiguous",
    "device",
    "_assert_tensor_metadata",
)
_FACTORIES = (
    "arange",
    "bartlett_window",
    "blackman_window",
    "full",
    "hamming_window",
    "hann_window",
    "kaiser_window",
    "linspace",
    "ones",
    "scalar_tensor",
    "zeros",
)
_FILLS = {"zeros": 0, "zeros_like": 0, "new_zeros": 0, "ones": 1, "ones_like": 1, "new_ones": 1}
_LARGEST_FACTORY = 1 << 16
# Ops with many results, as slices.
_SPLITS: dict[Any, Callable[..., list[torch.Tensor]]] = {
    torch.ops.aten.unbind.int: lambda x, dim=0: [x.select(dim, i) for i in range(x.shape[dim])],
    torch.ops.aten.split.Tensor: lambda x, size, dim=0: _split(
        x, [size] * -(-x.shape[dim] // size), dim
    ),
    torch.ops.aten.split_with_sizes.default: lambda x, sizes, dim=0: _split(x, sizes, dim),
}


def example_of(node: Node) -> Any:
    return node.meta.get("example_value", node.meta.get("val"))


def tensors_in(value: Any) -> list[torch.Tensor]:
    return [leaf for leaf in tree_leaves(value) if isinstance(leaf, torch.Tensor)]


class Tracer(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self, builder: TorchBuilder, fake_mode: Any) -> None:
        super().__init__()
        self.builder = builder
        self.has_kernel = False
        self._fake_mode = fake_mode
        self._results: dict[Node, Any] = {}
        # Holding each fake tensor keeps its address from being reused.
        self._tensors: dict[int, tuple[torch.Tensor, Tensor]] = {}

    def bind(self, fake: torch.Tensor, tensor: Tensor) -> None:
        self._tensors[fake._cdata] = fake, self.builder.adopt(tensor, fake)

    def add_argument(self, fake: torch.Tensor, order: list[int]) -> None:
        """Takes `fake` as an argument whose axes lie in memory in `order`."""
        _check_plain(fake)
        stored = self.builder.argument(
            element_of(fake.dtype), [label_of(fake.shape[i]) for i in order]
        )
        self.bind(fake, views.transpose(stored, views.invert(order)))

    def add_constant(self, fake: torch.Tensor, real: torch.Tensor) -> None:
        self.bind(fake, self.builder.constant(to_numpy(real), element_of(real.dtype)))

    def tensor_of(self, node: Node) -> Tensor:
        tensor: Tensor = self._translate(self._results.get(node, example_of(node)))
        return tensor

    def trace(self, node: Node) -> None:
        args, kwargs = map_arg(
            (node.args, node.kwargs), lambda n: self._results.get(n, example_of(n))
        )
        function = node.target
        if node.op == "call_method":
            function, args = getattr(args[0], node.target), args[1:]
        # Without autograd, composite ops such as `stft` arrive whole.
        with self._fake_mode, torch.inference_mode(), self:
            self._results[node] = function(*args, **kwargs)
        for mine, theirs in zip(
            tensors_in(self._results[node]), tensors_in(example_of(node)), strict=True
        ):
            if mine.dtype != theirs.dtype:
                raise Unsupported("autocast changes its type")
            if (
                mine._cdata not in self._tensors
                and mine.numel() == 0
                and isinstance(self._results[node], tuple)
            ):
                continue
            # A layer with several readers would have to run again to take in a normalization.
            if (tensor := self._translate(mine)).rescale and len(node.users) > 1:
                self._tensors[mine._cdata] = mine, dataclasses.replace(tensor, rescale=None)

    def _translate(self, value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            if value._cdata not in self._tensors:
                raise Unsupported("an operand is not a plain input")
            return self._tensors[value._cdata][1]
        if isinstance(value, torch.SymFloat | torch.SymBool):
            raise Unsupported("an operand is a number that is known only at run time")
        return self.builder.size(value) if isinstance(value, torch.SymInt) else value

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        name = op._schema.name.removeprefix("aten::").removeprefix("prim::").removeprefix("qfft::")
        if op._schema.is_mutable:
            raise Unsupported(f"{op} works in place")
        if name in _QUERIES:
            return op(*args, **kwargs)
        if name in _FILLS and (name not in _FACTORIES or not all(type(n) is int for n in args[0])):
            return self._fill(_FILLS[name], op(*args, **kwargs))
        if name in _FACTORIES:
            return self._evaluate_factory(op, args, kwargs)
        if name not in RULES:
            with self:
                parts = (
                    _SPLITS[op](*args, **kwargs) if op in _SPLITS else op.decompose(*args, **kwargs)
                )
            if parts is NotImplemented:
                raise Unsupported(f"qfft has no {op}")
            return parts

        # Torch's shape rules in C++ would fix each dynamic size, and so would the root in "ortho".
        shape_args, shape_kwargs = tree_map_only(
            str, lambda word: "backward" if word == "ortho" else word, (args, kwargs)
        )
        with enable_python_dispatcher():
            fake = op(*shape_args, **shape_kwargs)
        outputs = tensors_in(fake)
        for output in outputs:
            _check_plain(output)
        arguments = [
            args[i] if i < len(args) else kwargs.get(argument.name, argument.default_value)
            for i, argument in enumerate(op._schema.arguments)
        ]
        names = (
            "x" if argument.name in ("self", "input") else argument.name
            for argument in op._schema.arguments
        )
        named = dict(zip(names, tree_map(self._translate, arguments), strict=True))
        element = element_of(outputs[0].dtype)
        results = RULES[name](b=self.builder, element=element, fake=fake, fakes=args, **named)
        results = [results] if isinstance(results, Tensor) else results
        for output, result in zip(outputs, results, strict=False):
            self.bind(output, result)
        self.has_kernel |= name in KERNELS
        return fake

    def _fill(self, value: int, fake: torch.Tensor) -> torch.Tensor:
        _check_plain(fake)
        if 0 in map(label_of, fake.shape):
            raise Unsupported("a tensor without elements")
        with (
            torch._subclasses.fake_tensor.unset_fake_temporarily(),
            torch._C._DisableTorchDispatch(),
        ):
            scalar = to_numpy(torch.tensor(value, dtype=fake.dtype))
        element = self.builder.constant(scalar, element_of(fake.dtype))
        self.bind(fake, views.broadcast(element, [self.builder.size(n) for n in fake.shape]))
        return fake

    def _evaluate_factory(self, op: Any, args: Any, kwargs: Any) -> torch.Tensor:
        fake = op(*args, **kwargs)
        _check_plain(fake)
        if any(
            isinstance(x, torch.Tensor | torch.SymInt | torch.SymFloat)
            for x in tree_leaves((args, kwargs))
        ):
            raise Unsupported(f"the operands of {op} are not constant")
        if fake.numel() > _LARGEST_FACTORY:
            raise Unsupported(f"{op} is too large to keep as a constant")
        with torch._subclasses.fake_tensor.unset_fake_temporarily():
            self.add_constant(fake, op(*args, **kwargs))
        return fake


def _split(x: torch.Tensor, sizes: list[int], dim: int) -> list[torch.Tensor]:
    ends = itertools.pairwise([0, *itertools.accumulate(sizes)])
    return [torch.ops.aten.slice.Tensor(x, dim, start, stop) for start, stop in ends]


def _check_plain(fake: Any) -> None:
    if type(fake) is not FakeTensor or torch._C._functorch.is_functorch_wrapped_tensor(fake):
        raise Unsupported("a tensor is of a special kind")
    if fake.device.type != "cpu" or fake.layout != torch.strided or fake.is_nested:
        raise Unsupported("a tensor is not a dense one on the CPU")
    if any(isinstance(size, torch.SymInt) and size.node.hint is None for size in fake.shape):
        raise Unsupported("a size depends on a tensor's contents")
