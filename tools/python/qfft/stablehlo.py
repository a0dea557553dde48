"""StableHLO, as `jax.export` gives it, as a module for qfft.

IREE lowers the ops that are not qfft's. So that it leaves the others, each of those goes behind a
call of a function whose body qfft converts.
"""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from iree.compiler import ir
from iree.compiler.passmanager import PassManager

from qfft._compile import read_source
from qfft._ir.builder import join
from qfft._native import CompileError, Module

_OURS = {
    f"stablehlo.{name}" for name in ("convolution", "fft", "uniform_dequantize", "uniform_quantize")
}
_MOVES = {
    "bitcast_convert",
    "broadcast_in_dim",
    "concatenate",
    "constant",
    "dynamic_slice",
    "gather",
    "pad",
    "reshape",
    "return",
    "reverse",
    "select",
    "slice",
    "transpose",
    "while",
}
_LOOP_POSITIONS = ("arith.constant", "linalg.index")
# IREE has ops of its own for sort, scatter and scan, and loops for those only on buffers.
_TO_LOOPS = (
    "one-shot-bufferize{dialect-filter=iree_linalg_ext,bufferization allow-unknown-ops "
    "copy-before-write unknown-type-conversion=identity-layout-map},"
    "func.func(iree-linalg-ext-to-loops)"
)


def import_module(source: Any) -> str:
    """Gives text for `qfft.compile` and the tools, with the same public functions.

    `source` is what `jax.export.export` returns, or a module's text, bytecode or path. Raises
    `CompileError` if an op has no lowering.
    """
    if not isinstance(source, str | bytes | os.PathLike):
        source = source.mlir_module()
    contents, name = read_source(source)
    with ir.Context(), ir.Location.file(name, 0, 0):
        try:
            text = _lower(ir.Module.parse(contents.removeprefix("\ufeff".encode())), name)
        except ir.MLIRError as error:
            found = [f"{_locate(d.location, name)}: {d.message}" for d in error.error_diagnostics]
            raise CompileError(found[0] if found else str(error)) from None
    module = Module(text.encode(), name, allow_unregistered=True)
    module.run("convert-stablehlo-to-qfft,qfft-import,inline{default-pipeline=},symbol-dce")
    return module.print()


def _locate(location: Any, name: str) -> str:
    """The innermost place in a file."""
    place = re.search(r'"([^"]*)":(\d+):(\d+)', str(location))
    return f"{name if place[1] == '-' else place[1]}:{place[2]}:{place[3]}" if place else name


def _lower(module: Any, source: str) -> str:
    if any(op.name.startswith("vhlo.") for op in _walk(module.operation)):
        raise CompileError("this is a portable artifact; give the text of its mlir_module()")
    # This brings each constant weight next to its convolution.
    _run("inline,func.func(iree-stablehlo-canonicalize)", module)
    public = {
        _name_of(op): op.attributes["function_type"].value
        for op in _walk(module.operation)
        if op.name == "func.func" and _is_public(op)
    }
    functions: list[tuple[str, Any, str]] = []
    for op in [op for op in _walk(module.operation) if op.name in _OURS]:
        name = f"qfft.op{len(functions)}"
        if text := _write_function(op, f"{name}.body"):
            functions.append((name, _hide(op, name, module), text))
    for op in _walk(module.operation):
        _refuse_unsigned(op, source)
    _run("iree-stablehlo-input-transformation-pipeline", module)
    _run(_TO_LOOPS, module)
    for op in list(_walk(module.operation)):
        if op.name == "bufferization.to_tensor":
            op.attributes["restrict"] = op.attributes["writable"] = ir.UnitAttr.get()
        if op.name in ("memref.load", "memref.store", "tensor.extract"):
            _keep_in_bounds(op)

    # IREE has made every type signless, so adapters stand between its functions and the others.
    symbols = ir.SymbolTable(module.operation)
    parts = []
    for name, written, text in functions:
        if name in symbols:
            parts += [text, _adapt(f"private @{name}", symbols[name].type, f"{name}.body", written)]
            symbols.erase(symbols[name])
    for name, written in public.items():
        function, inner = symbols[name], f"qfft.{name}"
        ir.SymbolTable.replace_all_symbol_uses(name, inner, module.operation)
        ir.SymbolTable.set_symbol_name(function, inner)
        function.attributes["sym_visibility"] = ir.StringAttr.get("private")
        parts.append(_adapt(f'@"{name}"', written, inner, function.type))
    parts += [_print(op.operation) for op in module.body]
    return "\n".join(parts)


def _run(passes: str, module: Any) -> None:
    PassManager.parse(f"builtin.module({passes})").run(module.operation)


def _walk(op: Any) -> Iterator[Any]:
    yield op
    for region in op.regions:
        for block in region:
            for inner in block:
                yield from _walk(inner.operation)


def _print(op: Any) -> str:
    """The generic form changes least between IREE's MLIR and qfft's."""
    text: str = op.get_asm(
        print_generic_op_form=True,
        use_local_scope=True,
        enable_debug_info=True,
        assume_verified=True,
    )
    return text


def _name_of(function: Any) -> str:
    return str(function.attributes["sym_name"].value)


def _is_public(function: Any) -> bool:
    attributes = function.attributes
    return "sym_visibility" not in attributes or attributes["sym_visibility"].value == "public"


def _write_function(op: Any, name: str) -> str | None:
    """A function of `op` and its constant weight, or None if qfft has no op for it."""
    signature = ir.FunctionType.get([x.type for x in op.operands], [y.type for y in op.results])
    function = _declare(name, signature, ip=False)
    block = function.regions[0].blocks.append(*signature.inputs)
    with ir.InsertionPoint(block):
        operands = list(block.arguments)
        weight = getattr(op.operands[-1].owner, "operation", None)
        if len(operands) == 2 and weight and weight.name == "stablehlo.constant":
            operands[1] = weight.clone().result
        copy = op.clone()
        for position, operand in enumerate(operands):
            copy.operands[position] = operand
        ir.Operation.create("func.return", operands=list(copy.results))
    text = _print(function)
    trial = Module(text.encode(), name, allow_unregistered=True)
    trial.run("convert-stablehlo-to-qfft")
    return None if f'"{op.name}"(' in trial.print() else text


def _declare(name: str, signature: Any, ip: Any) -> Any:
    attributes = {
        "sym_name": ir.StringAttr.get(name),
        "sym_visibility": ir.StringAttr.get("private"),
        "function_type": ir.TypeAttr.get(signature),
    }
    return ir.Operation.create("func.func", attributes=attributes, regions=1, ip=ip)


def _hide(op: Any, name: str, module: Any) -> Any:
    """Replaces `op` by a call of a function without a body, and returns the op's type."""

    def bitcast(value: Any, target: Any) -> Any:
        if value.type == target:
            return value
        return _create("stablehlo.bitcast_convert", target, value)

    written = ir.FunctionType.get([x.type for x in op.operands], [op.result.type])
    # IREE converts the quantized types of StableHLO's ops, but not those of a call.
    inputs, results = (list(map(_stored, types)) for types in (written.inputs, written.results))
    _declare(name, ir.FunctionType.get(inputs, results), ir.InsertionPoint(module.body))
    with ir.InsertionPoint(op), op.location:
        operands = list(map(bitcast, op.operands, inputs))
        callee = {"callee": ir.FlatSymbolRefAttr.get(name)}
        call = ir.Operation.create("func.call", results, operands, callee)
        op.result.replace_all_uses_with(bitcast(call.result, op.result.type))
    op.erase()
    return written


def _stored(tensor: Any) -> Any:
    storage = re.match(r"!quant.uniform<(u?)i?(\d+)", str(tensor.element_type))
    if not storage:
        return tensor
    return ir.RankedTensorType.get(tensor.shape, ir.Type.parse(f"{storage[1]}i{storage[2]}"))


def _create(name: str, result: Any, *operands: Any, **attributes: Any) -> Any:
    return ir.Operation.create(name, [result], list(operands), attributes).result


def _index(value: int) -> Any:
    index = ir.IndexType.get()
    return _create("arith.constant", index, value=ir.IntegerAttr.get(index, value))


def _keep_in_bounds(access: Any) -> None:
    """IREE trusts indices. StableHLO's gather clamps them, and its scatter drops the update."""
    first = 2 if access.name == "memref.store" else 1
    source, index = access.operands[first - 1], ir.IndexType.get()
    dim = "tensor.dim" if access.name == "tensor.extract" else "memref.dim"
    with ir.InsertionPoint(access), access.location:
        moves = []
        for axis, position in enumerate(list(access.operands)[first:]):
            if isinstance(position.owner, ir.Block) or position.owner.name in _LOOP_POSITIONS:
                continue
            last = _create(
                "arith.subi", index, _create(dim, index, source, _index(axis)), _index(1)
            )
            clamped = _create(
                "arith.maxsi", index, _create("arith.minsi", index, position, last), _index(0)
            )
            access.operands[first + axis] = clamped
            moves.append((position, clamped))
        if first == 1 or not moves:
            return
        element, equal = access.operands[0].type, ir.Attribute.parse("0 : i64")
        old = _create("memref.load", element, *list(access.operands)[1:])
        for move in moves:
            stays = _create("arith.cmpi", ir.IntegerType.get_signless(1), *move, predicate=equal)
            access.operands[0] = _create("arith.select", element, stays, access.operands[0], old)


def _refuse_unsigned(op: Any, name: str) -> None:
    """IREE's arithmetic takes unsigned quantized storage for signed."""
    if (
        op.name.startswith("stablehlo.")
        and op.name.removeprefix("stablehlo.") not in _MOVES
        and any("!quant.uniform<u" in str(value.type) for value in [*op.operands, *op.results])
    ):
        raise CompileError(
            f"{_locate(op.location, name)}: {op.name} has no lowering for unsigned quantized types"
        )


def _adapt(heading: str, outer: Any, callee: str, inner: Any) -> str:
    """A function of type `outer` that calls one whose tensors hold the same bits."""
    lines: list[str] = []

    def convert(names: Sequence[str], sources: Sequence[Any], targets: Sequence[Any]) -> list[str]:
        for name, source, target in zip(names, sources, targets, strict=True):
            op = "quant.scast" if "!quant." in f"{source}{target}" else "tensor.bitcast"
            if source != target:
                lines.append(f"{name}_bits = {op} {name} : {source} to {target}")
        return [
            f"{n}_bits" if s != t else n for n, s, t in zip(names, sources, targets, strict=True)
        ]

    arguments = [f"%x{i}" for i in range(len(outer.inputs))]
    results = [f"%y{i}" for i in range(len(outer.results))]
    operands = convert(arguments, outer.inputs, inner.inputs)
    lines.append(
        f'{join(results)}{" = " * bool(results)}call @"{callee}"({join(operands)}) : {inner}'
    )
    returned = convert(results, inner.results, outer.results)
    lines.append(f"return {join(returned)}{' : ' * bool(results)}{join(outer.results)}")
    declared = join(map("{}: {}".format, arguments, outer.inputs))
    body = "\n  ".join(lines)
    return f"func.func {heading}({declared}) -> ({join(outer.results)}) {{\n  {body}\n}}"
