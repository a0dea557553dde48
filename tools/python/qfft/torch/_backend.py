"""The backend of `torch.compile`.

It edits Dynamo's own graph, so whatever qfft does not take runs exactly as in eager mode.
"""

import logging
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch._subclasses.fake_tensor import FakeTensor
from torch.fx import GraphModule, Node

from qfft._compile import compile
from qfft._ir import Unsupported, views
from qfft._native import CompileError
from qfft._partition import partition, schedule
from qfft.torch._call import Order, SubgraphCall, Variant
from qfft.torch._tensors import memory_order, to_numpy
from qfft.torch._tracer import TorchBuilder, Tracer, example_of, label_of, tensors_in

_log = logging.getLogger("qfft.torch")

# After these, Dynamo's record of a tensor no longer says what earlier nodes saw.
_RESHAPES_IN_PLACE = {
    "as_strided_",
    "resize_",
    "resize_as_",
    "set_",
    "squeeze_",
    "swapaxes_",
    "swapdims_",
    "t_",
    "transpose_",
    "unsqueeze_",
}


def backend(
    graph: GraphModule, example_inputs: Sequence[Any], *, options: dict[str, Any] | None = None
) -> Any:
    """Compiles the largest subgraphs that it can, with `options` as in `qfft.compile`."""
    options = options or {}
    if unknown := options.keys() - {"threads", "cpu", "portable"}:
        raise ValueError(
            f"qfft has the options threads, cpu and portable, but got {sorted(unknown)}"
        )
    names = set(map(_name_of, graph.graph.nodes))
    needs_tangents = (
        "_make_dual" in names
        or "_enter_dual_level" in names
        or torch.autograd.forward_ad._current_level >= 0
    )
    if not (needs_tangents or names & _RESHAPES_IN_PLACE):
        _Rewriter(graph, example_inputs, options).run()
    return graph.forward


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
        waits = [{number[n] for n in sources} for sources in self._find_dependencies()]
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
        self.is_kernel[node] = tracer.has_kernel
        operands = [t for source in node.all_input_nodes for t in tensors_in(example_of(source))]
        is_view = any(torch._C._is_alias_of(result, t) for result in results for t in operands)
        if (
            is_view
            or not (operands or tracer.has_kernel)
            or not isinstance(example_of(node), torch.Tensor)
        ):
            self.stays.add(node)

    def _find_dependencies(self) -> list[set[Node]]:
        """What stays in torch keeps its order, as do the readers of what is written in place."""
        dependencies = []
        previous: set[Node] = set()
        barrier: set[Node] = set()
        since_barrier: set[Node] = set()
        for node in self.nodes:
            sources = set(node.all_input_nodes)
            is_ordered = not _is_size(node)
            if node in self.is_kernel:
                sources = {source for source in sources if not _is_size(source)}
                operands = tensors_in([example_of(source) for source in sources])
                is_ordered = any(t.is_inference() or t._version for t in operands)
                sources |= barrier
                since_barrier.add(node)
            elif _may_write_unseen(node):
                sources |= since_barrier
                barrier, since_barrier = {node}, set()
            dependencies.append(sources | previous if is_ordered else sources)
            previous = {node} if is_ordered else previous
        return dependencies

    def _delimit(self, part: list[Node]) -> _Subgraph:
        members = set(part)

        def is_needed(node: Node) -> bool:
            return any(
                is_needed(user)
                if _is_size(user) or (user in members and user in self.stays)
                else user not in members
                for user in node.users
            )

        outputs = [node for node in part if node not in self.stays and is_needed(node)]
        used = set(outputs)
        for node in reversed(part):
            if node in used:
                used.update(node.all_input_nodes)
        outside = used - members
        inputs = [node for node in self.nodes if node in outside and not _is_size(node)]
        return _Subgraph([node for node in part if node in used], inputs, outputs)

    def _write(
        self, subgraph: _Subgraph, frozen: list[Node]
    ) -> tuple[str, list[tuple[Node, Order]]]:
        """The subgraph's MLIR, and its arguments."""
        if not all(isinstance(example_of(node), torch.Tensor) for node in subgraph.inputs):
            raise Unsupported("an input is a list")
        tracer = self._make_tracer(subgraph.inputs, frozen)
        for node in subgraph.nodes:
            tracer.trace(node)
        results = [
            views.transpose(tracer.tensor_of(n), memory_order(example_of(n)))
            for n in subgraph.outputs
        ]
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

        results = []
        for fake in map(example_of, subgraph.outputs):
            order = memory_order(fake)
            results.append((fake.dtype, _unless_plain([order.index(i) for i in range(fake.ndim)])))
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
                _, subgraph, call, operands = calls[node]
                self.module.add_module(name := f"qfft_{i}", call)
                results = graph.call_module(name, tuple(map(copy, operands)))
                for position, output in enumerate(subgraph.outputs):
                    copies[output] = graph.call_function(operator.getitem, (results, position))
            elif i not in leader and not _is_size(node) and node.op != "output":
                copy(node)
        copy(self.nodes[-1])
        self.module.graph = graph


def _may_write_unseen(node: Node) -> bool:
    """Whether `node` may write to a tensor, and leave its version as it was."""
    name = _name_of(node)
    packet = isinstance(node.target, torch._ops.OpOverloadPacket)
    schemas = node.target._schemas.values() if packet else [getattr(node.target, "_schema", None)]
    return (
        node.op == "call_module"
        or isinstance(node.target, torch._ops.HigherOrderOperator)
        or any(schema and schema.is_mutable for schema in schemas)
        or any(word in name for word in ("batch_norm", "instance_norm", "_data"))
        # A write through `.data` counts as one to another tensor.
        or (node.op != "placeholder" and name.endswith("_"))
        or any(
            t.is_inference() or t._version
            for t in tensors_in([example_of(n) for n in node.all_input_nodes])
        )
    )


def _name_of(node: Node) -> str:
    return str(getattr(node.target, "__name__", node.target)).split(".")[0]


def _is_size(node: Node) -> bool:
    """Whether `node` follows from shapes alone."""
    value = example_of(node)
    sizes = value if isinstance(value, torch.Size) else [value]
    return all(
        isinstance(s, int) or (isinstance(s, torch.SymInt) and s.node.hint is not None)
        for s in sizes
    ) and (
        node.op == "placeholder"
        or all(
            _is_size(n) or node.target in ("size", "numel", "dim", getattr)
            for n in node.all_input_nodes
        )
    )


def _unless_plain(order: list[int]) -> Order:
    return None if order == sorted(order) else order
