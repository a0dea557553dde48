"""The backend of `torch.compile`.

It edits Dynamo's own graph, so whatever qfft does not take runs exactly as in eager mode.
"""

import functools
import logging
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch._subclasses.fake_tensor import FakeTensor
from torch.fx import GraphModule, Node

from qfft._compile import compile
from qfft._ir import Tensor, Unsupported, elementwise, scalars, views
from qfft._native import CompileError
from qfft._partition import partition, schedule
from qfft.torch import _effects as effects
from qfft.torch._builder import TorchBuilder, label_of
from qfft.torch._call import Order, Result, SubgraphCall, Variant
from qfft.torch._tensors import memory_order, to_numpy
from qfft.torch._tracer import Tracer, example_of, tensors_in

_log = logging.getLogger("qfft.torch")

_OPTIONS = {"threads", "cpu", "portable"}


def backend(
    graph: GraphModule,
    example_inputs: Sequence[Any],
    *,
    mode: str | None = None,
    options: dict[str, Any] | None = None,
) -> Any:
    """Compiles the largest subgraphs that it can, with `options` as in `qfft.compile`.

    The modes and options of torch's own backend are accepted, and change nothing.
    """
    options = _choose_options(mode, options or {})
    original = graph.graph
    if effects.is_transforming():
        _log.info("the graph stays in torch: it runs under torch.func or forward-mode AD")
    elif culprit := next(filter(effects.redescribes_a_tensor, original.nodes), None):
        _log.info("the graph stays in torch: %s changes what a tensor is", culprit.name)
    else:
        _Rewriter(graph, example_inputs, options).run()
    if graph.graph is original:
        return graph.forward
    rewritten, eager = graph.forward, functools.cache(lambda: GraphModule(graph, original))
    # Dynamo may reuse the graph under a transform.
    return lambda *inputs: (eager().forward if effects.is_transforming() else rewritten)(*inputs)


def _choose_options(mode: str | None, options: dict[str, Any]) -> dict[str, Any]:
    if mode is not None:
        torch._inductor.list_mode_options(mode)  # raises if there is no such mode
    foreign = {name.replace("-", "_") for name in options.keys() - _OPTIONS}
    if foreign and (unknown := foreign - set(torch._inductor.list_options())):
        raise ValueError(
            f"qfft has the options threads, cpu and portable, but got {sorted(unknown)}"
        )
    return {name: options[name] for name in options.keys() & _OPTIONS}


@dataclass
class _Subgraph:
    nodes: list[Node]
    inputs: list[Node]
    outputs: list[Node]


class _Rewriter:
    def __init__(
        self, module: GraphModule, example_inputs: Sequence[Any], options: dict[str, Any]
    ) -> None:
        self.module = module
        self.options = options
        self.nodes: list[Node] = list(module.graph.nodes)
        placeholders = [node for node in self.nodes if node.op == "placeholder"]
        self.real = dict(zip(placeholders, example_inputs, strict=True))
        self.symbols = {
            label_of(example_of(n)): n
            for n in placeholders
            if isinstance(example_of(n), torch.SymInt)
        }
        fakes = (t for node in self.nodes for t in tensors_in(example_of(node)))
        self.fake_mode = next((t.fake_mode for t in fakes if isinstance(t, FakeTensor)), None)
        self.keeps_dynamic = any(
            getattr(x, "_dynamo_dynamic_indices", None) for x in example_inputs
        )
        self.transformed = effects.find_transformed(self.nodes)
        self.is_kernel: dict[Node, bool] = {}
        """For each node that qfft can take."""
        self.stays: set[Node] = set()
        """Views and constants, which cost torch nothing and may have to alias."""

    def run(self) -> None:
        for node in self.nodes:
            if node.op in ("call_function", "call_method") and tensors_in(example_of(node)):
                try:
                    self._probe(node)
                # Fake tensors refuse some calls outside Dynamo, each in its own way.
                except Exception as reason:
                    _log.info("%s stays in torch: %s", node.name, reason)
        number = {node: i for i, node in enumerate(self.nodes)}
        dependencies = effects.find_dependencies(self.nodes, self.is_kernel)
        waits = [{number[n] for n in sources} for sources in dependencies]
        seeds = {number[node] for node, is_kernel in self.is_kernel.items() if is_kernel}
        parts = [
            [self.nodes[i] for i in part]
            for part in partition(waits, seeds, {number[n] for n in self.is_kernel})
        ]

        calls = {}
        for part in parts:
            subgraph = self._delimit(part)
            try:
                if subgraph.outputs:
                    calls[part[0]] = part, subgraph, *self._compile(subgraph)
                    _log.info("qfft runs %s", ", ".join(node.name for node in subgraph.nodes))
            except (Unsupported, CompileError) as reason:
                _log.warning("%s stay in torch: %s", ", ".join(node.name for node in part), reason)
        if calls:
            self._rebuild(waits, number, calls)

    def _make_tracer(self, inputs: Sequence[Node], frozen: Sequence[Node] = ()) -> Tracer:
        tracer = Tracer(TorchBuilder("refuse" if self.keeps_dynamic else "guard"), self.fake_mode)
        for node in inputs:
            for fake in tensors_in(example_of(node)):
                if node in frozen:
                    tracer.add_constant(fake, self.real[node])
                else:
                    tracer.add_argument(fake, memory_order(fake))
        return tracer

    def _probe(self, node: Node) -> None:
        results = tensors_in(example_of(node))
        if node in self.transformed:
            raise Unsupported("it runs under torch.func or forward-mode AD")
        if effects.works_in_place(node):
            raise Unsupported("it works in place")
        if any(result.requires_grad for result in results):
            raise Unsupported("it needs gradients")
        if isinstance(node.target, torch._ops.HigherOrderOperator):
            raise Unsupported("it holds another graph")
        for source in node.all_input_nodes:
            value = example_of(source)
            if not (
                isinstance(value, torch.Tensor | torch.SymInt | int | torch.Size)
                or (source in self.is_kernel)
            ):
                raise Unsupported(f"its operand {source.name} is not a tensor")
        tracer = self._make_tracer(node.all_input_nodes)
        tracer.trace(node)
        if tracer.builder.symbols.keys() - self.symbols.keys():
            raise Unsupported("a size depends on a tensor's contents")
        operands = [t for source in node.all_input_nodes for t in tensors_in(example_of(source))]
        is_view = all(any(torch._C._is_alias_of(r, t) for t in operands) for r in results)
        # A call gives the items of a kernel's tuple, and never the tuple.
        if node.target is operator.getitem and isinstance(example_of(node.args[0]), tuple):
            is_view = not self.is_kernel.get(node.args[0])
        if is_view or not (operands or tracer.has_kernel):
            self.stays.add(node)
        elif not isinstance(example_of(node), torch.Tensor) and not (
            tracer.has_kernel and all(user.target is operator.getitem for user in node.users)
        ):
            raise Unsupported("it gives a list of new tensors")
        self.is_kernel[node] = tracer.has_kernel

    def _find_needed(self, part: list[Node]) -> list[Node]:
        """The nodes of `part` that the rest of the graph uses, directly or through its views."""
        members = set(part)

        def is_needed(node: Node) -> bool:
            return any(
                is_needed(user)
                if effects.is_size(user) or (user in members and user in self.stays)
                else user not in members
                for user in node.users
            )

        return list(filter(is_needed, part))

    def _delimit(self, part: list[Node]) -> _Subgraph:
        outputs = [node for node in self._find_needed(part) if node not in self.stays]
        used = set(outputs)
        for node in reversed(part):
            if node in used:
                used.update(node.all_input_nodes)
        outside = used - set(part)
        inputs = [node for node in self.nodes if node in outside and not effects.is_size(node)]
        return _Subgraph([node for node in part if node in used], inputs, outputs)

    def _write(
        self, subgraph: _Subgraph, frozen: list[Node]
    ) -> tuple[str, list[tuple[Node, Order]]]:
        """The subgraph's MLIR, and its arguments."""
        if not all(
            isinstance(example_of(node), torch.Tensor)
            for node in subgraph.inputs + subgraph.outputs
        ):
            raise Unsupported("an input or an output is a list")
        tracer = self._make_tracer(subgraph.inputs, frozen)
        for node in subgraph.nodes:
            tracer.trace(node)
        results = [_store(tracer.tensor_of(n), example_of(n)) for n in subgraph.outputs]
        if tracer.builder.symbols.keys() - self.symbols.keys():
            raise Unsupported("a size depends on a tensor's contents")
        arguments = [
            (n, _unless_plain(memory_order(example_of(n))))
            for n in subgraph.inputs
            if n not in frozen
        ]
        arguments += [(self.symbols[symbol], None) for symbol in tracer.builder.symbols]
        return tracer.builder.function("main", results), arguments

    def _compile(self, subgraph: _Subgraph) -> tuple[SubgraphCall, list[Node]]:
        """The call, and its operands."""
        frozen = [node for node in subgraph.inputs if self._is_parameter(node)]
        fast = self._write(subgraph, frozen)
        general = self._write(subgraph, []) if frozen else fast
        operands = list(dict.fromkeys(node for node, _ in general[1] + fast[1]))
        options = self.options

        def prepare(text: str, arguments: list[tuple[Node, Order]]) -> Any:
            positions = [(operands.index(node), order) for node, order in arguments]
            return lambda: Variant(compile(text, **options), positions)

        results = [_describe_result(example_of(node)) for node in subgraph.outputs]
        kept = {operands.index(node): to_numpy(self.real[node]) for node in frozen}
        return SubgraphCall(prepare(*fast)(), kept, prepare(*general), results), operands

    def _is_parameter(self, node: Node) -> bool:
        real, fake = self.real.get(node), example_of(node)
        is_state = isinstance(real, torch.nn.Parameter) or hasattr(
            real, "_dynamo_static_input_type"
        )
        return (
            is_state
            and not isinstance(real, FakeTensor)
            and fake.dtype != torch.bool
            and not fake._version
            and all(isinstance(label_of(size), int) and size > 0 for size in fake.shape)
        )

    def _rebuild(
        self, waits: list[set[int]], number: dict[Node, int], calls: dict[Node, Any]
    ) -> None:
        """Each part runs in the place of its first node, as one call and then its views."""
        leader = {
            number[node]: number[first] for first, (part, *_) in calls.items() for node in part
        }
        merged: list[set[int]] = [set() for _ in waits]
        for i, sources in enumerate(waits):
            merged[leader.get(i, i)] |= {leader.get(s, s) for s in sources} - {leader.get(i, i)}
        graph = torch.fx.Graph()
        copies: dict[Node, Node] = {}

        def copy(node: Node) -> Node:
            # Views and sizes are copied only where something needs them.
            if node not in copies:
                copies[node] = graph.node_copy(node, copy)
            return copies[node]

        for node in self.real:
            copy(node)
        for i in schedule(merged):
            node = self.nodes[i]
            if node in calls:
                part, subgraph, call, operands = calls[node]
                self.module.add_module(name := f"qfft_{i}", call)
                results = graph.call_module(name, tuple(map(copy, operands)))
                for position, output in enumerate(subgraph.outputs):
                    copies[output] = graph.call_function(operator.getitem, (results, position))
                # Later, another mode might hold.
                for view in self._find_needed(part):
                    copy(view)
            elif i not in leader and not effects.is_size(node) and node.op != "output":
                copy(node)
        copy(self.nodes[-1])
        self.module.graph = graph


def _store(tensor: Tensor, fake: torch.Tensor) -> Tensor:
    """What lies in the memory of `fake`, whose value is `tensor`."""
    if fake.is_conj():
        tensor = elementwise.compute(scalars.conjugate, tensor.element, tensor)
    return views.transpose(tensor, memory_order(fake))


def _describe_result(fake: torch.Tensor) -> Result:
    return Result(fake.dtype, _unless_plain(views.invert(memory_order(fake))), fake.is_conj())


def _unless_plain(order: list[int]) -> Order:
    return None if order == sorted(order) else order
