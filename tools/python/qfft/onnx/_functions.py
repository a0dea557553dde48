"""Inlines a model's own functions.

ONNX's inliner forgets the defaults of attributes, and passes over a function whose opsets are not
the model's. So each call first gets a copy of its function, which has neither.
"""

from collections.abc import Iterable
from typing import Any

import onnx
import onnx.inliner
from onnx import defs, helper

from qfft.onnx._protos import all_nodes, opsets_of, remove_if

# Functions that each call the next twice would expand without end.
_MOST_CALLS = 100_000
_DEEPEST_CALL = 100

Callee = tuple[str, str, str]


def callee_of(node: Any) -> Callee:
    return node.domain, node.op_type, node.overload


def inline_functions(model: Any) -> tuple[Any, dict[Callee, str]]:
    """Also gives the reason for each function that stays."""
    if not model.functions:
        return model, {}
    originals = list(model.functions)
    opsets = opsets_of(model)
    # ONNX Runtime reads a body by the model's opset, or by its newest if the model names none.
    readings = {opsets.get("", defs.onnx_opset_version())}
    for function in originals:
        opsets = opsets_of(function) | opsets
    readings.add(opsets.get("", defs.onnx_opset_version()))
    del model.opset_import[:]
    model.opset_import.extend(helper.make_opsetid(*entry) for entry in opsets.items())

    functions = {
        (f.domain, f.name, f.overload): f
        for f in originals
        if not defs.has(f.name, opsets.get(f.domain, 0), f.domain)
    }
    kept = {key: why for key, f in functions.items() if (why := _find_ambiguity(f, readings))}
    copies: list[Any] = []
    remaining: set[Callee] = set()

    def specialize(nodes: Iterable[Any], depth: int) -> None:
        for call in all_nodes(nodes):
            if callee_of(call) in kept:
                remaining.add(callee_of(call))
            elif function := functions.get(callee_of(call)):
                if depth == _DEEPEST_CALL or len(copies) == _MOST_CALLS:
                    raise ValueError(f"the calls of the function '{function.name}' have no end")
                copy = _bind(function, call)
                copy.overload = call.overload = f"{function.overload}#{len(copies)}"
                copy.opset_import.extend(model.opset_import)
                copies.append(copy)
                specialize(copy.node, depth + 1)

    specialize(model.graph.node, 0)
    del model.functions[:]
    model.functions.extend(copies)
    model = onnx.inliner.inline_local_functions(model)
    if remaining:
        model.functions.extend(originals)
    return model, kept


def _bind(function: Any, call: Any) -> Any:
    """A copy of `function` that holds the attributes of `call`, or else its own defaults."""
    if len(call.input) > len(function.input) or any(call.output[len(function.output) :]):
        raise ValueError(f"a call of the function '{function.name}' has too many operands")
    values = {a.name: a for a in (*function.attribute_proto, *call.attribute)}
    copy = onnx.FunctionProto()
    copy.CopyFrom(function)
    for field in ("attribute", "attribute_proto", "opset_import"):
        copy.ClearField(field)
    for node in list(all_nodes(copy.node)):
        remove_if(node.attribute, lambda a: a.ref_attr_name and a.ref_attr_name not in values)
        for attribute in node.attribute:
            if attribute.ref_attr_name:
                name = attribute.name
                attribute.CopyFrom(values[attribute.ref_attr_name])
                attribute.name = name
    call.ClearField("attribute")
    del call.output[len(function.output) :]
    return copy


def _find_ambiguity(function: Any, readings: set[int]) -> str | None:
    """Whether an op of the body means something else in one of the opsets `readings`."""

    def defaults(op: str, opset: int) -> set[tuple[str, bytes]]:
        attributes = defs.get_schema(op, opset).attributes if defs.has(op, opset) else {}
        return {(name, a.default_value.SerializeToString()) for name, a in attributes.items()}

    own = opsets_of(function).get("")
    ops = sorted({node.op_type for node in all_nodes(function.node) if not node.domain})
    for other in sorted(readings):
        for op in ops if own and own != other else []:
            older, newer = sorted((own or other, other))
            if not defaults(op, older) <= defaults(op, newer):
                return f"its function has opset {own}, in which {op} differs from opset {other}'s"
    return None
