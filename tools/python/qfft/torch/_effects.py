"""What the nodes of Dynamo's graph do besides giving a value, and the order that this demands."""

from collections.abc import Container, Sequence

import torch
from torch.fx import Node

from qfft.torch._tracer import example_of, tensors_in

# After these, Dynamo's record of a tensor no longer says what earlier nodes saw.
_REDESCRIBE = {
    "as_strided_",
    "detach_",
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


def name_of(node: Node) -> str:
    return str(getattr(node.target, "__name__", node.target)).split(".")[0]


def works_in_place(node: Node) -> bool:
    name = name_of(node)
    return node.op != "placeholder" and name.endswith("_") and not name.startswith("__")


def redescribes_a_tensor(node: Node) -> bool:
    return node.op != "placeholder" and name_of(node) in _REDESCRIBE


def is_transforming() -> bool:
    """Whether `torch.func` or forward-mode AD is at work. A kernel would hide its ops from them."""
    return bool(
        torch._C._are_functorch_transforms_active() or torch.autograd.forward_ad._current_level >= 0
    )


def find_transformed(nodes: Sequence[Node]) -> set[Node]:
    """The nodes that run under a transform which the graph itself starts."""
    inside, depth = set(), 0
    for node in nodes:
        name = name_of(node) if node.op == "call_function" else ""
        depth += name.endswith(("_increment_nesting", "_enter_dual_level"))
        depth -= name.endswith(("_decrement_nesting", "_exit_dual_level"))
        if depth:
            inside.add(node)
    return inside


def find_dependencies(nodes: Sequence[Node], pure: Container[Node]) -> list[set[Node]]:
    """What stays in torch keeps its order. No `pure` node passes a write or a change of mode."""
    dependencies = []
    previous: set[Node] = set()
    barrier: set[Node] = set()
    since_barrier: set[Node] = set()
    for node in nodes:
        sources = set(node.all_input_nodes)
        is_ordered = not is_size(node)
        if node in pure:
            sources = {source for source in sources if not is_size(source)}
            is_ordered = _reads_what_is_written(node)
            sources |= barrier
            since_barrier.add(node)
        elif _may_write(node) or _may_switch_mode(node):
            sources |= since_barrier
            barrier, since_barrier = {node}, set()
        dependencies.append(sources | previous if is_ordered else sources)
        previous = {node} if is_ordered else previous
    return dependencies


def _reads_what_is_written(node: Node) -> bool:
    operands = tensors_in([example_of(source) for source in node.all_input_nodes])
    return any(t.is_inference() or t._version for t in operands)


def _may_write(node: Node) -> bool:
    """Some writes leave a tensor's version as it was, and so does any write to an alias of it."""
    packet = isinstance(node.target, torch._ops.OpOverloadPacket)
    schemas = node.target._schemas.values() if packet else [getattr(node.target, "_schema", None)]
    return (
        node.op == "call_module"
        or isinstance(node.target, torch._ops.HigherOrderOperator)
        or any(schema and schema.is_mutable for schema in schemas)
        or any(word in name_of(node) for word in ("batch_norm", "instance_norm", "_data"))
        or works_in_place(node)
        or _reads_what_is_written(node)
    )


def _may_switch_mode(node: Node) -> bool:
    """A call without a value, as `no_grad`, `autocast` and `vmap` leave, unless it only checks."""
    return (
        node.op in ("call_function", "call_method")
        and example_of(node) is None
        and not name_of(node).startswith(("_assert", "_check"))
    )


def is_size(node: Node) -> bool:
    """Whether `node` follows from shapes alone."""
    value = example_of(node)
    sizes = value if isinstance(value, torch.Size) else [value]
    return all(
        isinstance(s, int) or (isinstance(s, torch.SymInt) and s.node.hint is not None)
        for s in sizes
    ) and (
        node.op == "placeholder"
        or all(
            is_size(n) or node.target in ("size", "numel", "dim", getattr)
            for n in node.all_input_nodes
        )
    )
