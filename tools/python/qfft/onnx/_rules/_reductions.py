"""Rules for reductions, softmax and the normalizations."""

import functools
import math
import operator
from collections.abc import Callable

from qfft._ir import Tensor, Unsupported, recurrent, reductions, scalars, views
from qfft._ir.elementwise import compute, convert, widen
from qfft._ir.scalars import Scalar
from qfft._types import precision_of
from qfft.onnx._operands import Operands, Rule

Map = Callable[[Scalar], Scalar]

# So few terms are added as elementwise ops, which ride on a transform's stores.
_SHORT_SUM = 4


def _same(x: Scalar) -> Scalar:
    return x


def _reduce(op: str, before: Map = _same, after: Map = _same) -> Rule:
    def rule(node: Operands) -> Tensor:
        x, keeps = node[0], bool(node.attribute("keepdims", 1))
        axes = node.reduced_axes(x.rank)
        size = x.shape[views.wrap_axis(axes[0], x.rank)] if len(axes) == 1 else None
        if op == "addf" and isinstance(size, int) and 0 < size <= _SHORT_SUM:
            total = compute(
                lambda *terms: after(functools.reduce(operator.add, map(before, terms))),
                x.element,
                *(views.select(x, axes[0], i) for i in range(size)),
            )
            return views.unsqueeze(total, axes[0]) if keeps else total
        terms = (
            x if before is _same else compute(before, precision_of(x.element), x, domain=x.element)
        )
        return compute(after, x.element, reductions.reduce(op, terms, axes, keeps))

    return rule


def _mean(node: Operands) -> Tensor:
    x = node[0]
    mean = reductions.mean(x, node.reduced_axes(x.rank), bool(node.attribute("keepdims", 1)))
    return convert(mean, x.element)


def _softmax(logarithm: bool, node: Operands) -> Tensor:
    """Before opset 13, it takes all the axes from `axis` on."""
    x, is_old = node[0], node.opset < 13
    axis = views.wrap_axis(node.attribute("axis", 1 if is_old else -1), x.rank)
    axes = range(axis, x.rank if is_old else axis + 1)
    return convert(reductions.softmax(x, axes, logarithm=logarithm), x.element)


def _epsilon(node: Operands) -> float:
    return float(node.attribute("epsilon", 1e-5))


def _normalize_layer(centers: bool, node: Operands) -> list[Tensor]:
    x = node[0]
    axes = range(views.wrap_axis(node.attribute("axis", -1), x.rank), x.rank)
    y, *statistics = reductions.normalize(x, axes, _epsilon(node), centers=centers)
    y = reductions.scale_and_shift(y, node[1], node.optional(2), node[1].element)
    return [y, *(convert(statistic, "f32") for statistic in statistics)]


def _scale_channels(node: Operands, y: Tensor) -> Tensor:
    scale, shift = (reductions.on_channels(node[i], y) for i in (1, 2))
    return reductions.scale_and_shift(y, scale, shift, node[0].element)


def _normalize_instances(node: Operands) -> Tensor:
    x = node[0]
    return _scale_channels(node, reductions.normalize_groups(x, x.shape[1], _epsilon(node)))


def _normalize_groups(node: Operands) -> Tensor:
    if node.opset < 21:
        raise Unsupported("before opset 21, it scales groups and not channels")
    groups = node.attribute("num_groups")
    return _scale_channels(node, reductions.normalize_groups(node[0], groups, _epsilon(node)))


def _normalize_batch(node: Operands) -> Tensor:
    if node.output_count > 1 or node.attribute("training_mode") or not node.attribute("spatial", 1):
        raise Unsupported("it trains, or has statistics for each position")
    return reductions.normalize_batch(node[0], node[3], node[4], _epsilon(node), node[1], node[2])


def _normalize_length(node: Operands) -> Tensor:
    x, is_euclidean = widen(node[0]), node.attribute("p", 2) == 2
    terms = compute(_square if is_euclidean else abs, x.element, x)
    total = reductions.reduce("addf", terms, [node.attribute("axis", -1)])

    def divide(value: Scalar, norm: Scalar) -> Scalar:
        norm = norm.apply("math.sqrt") if is_euclidean else norm
        return scalars.select(norm.compare("oeq", 0), norm, value / norm)

    return compute(divide, node[0].element, x, total)


def _log_sum_exp(node: Operands) -> Tensor:
    x, axes = widen(node[0]), node.reduced_axes(node[0].rank)
    # An infinite maximum would give NaN.
    largest = compute(
        lambda v: scalars.select(abs(v).compare("olt", math.inf), v, v.like(0)),
        x.element,
        reductions.reduce("maximumf", x, axes),
    )
    powers = compute(lambda v, m: scalars.exp(v - m), x.element, x, largest)
    total = reductions.reduce("addf", powers, axes, bool(node.attribute("keepdims", 1)))
    largest = views.reshape(largest, total.shape)
    return compute(lambda v, m: scalars.log(v) + m, node[0].element, total, largest)


def _accumulate(node: Operands) -> Tensor:
    return recurrent.accumulate(
        node[0],
        views.wrap_axis(node.number("axis", 1, 0), node[0].rank),
        is_exclusive=bool(node.attribute("exclusive")),
        is_reversed=bool(node.attribute("reverse")),
    )


def _square(x: Scalar) -> Scalar:
    return x * x


REDUCTIONS: dict[str, Rule] = {
    "ReduceSum": _reduce("addf"),
    "ReduceSumSquare": _reduce("addf", _square),
    "ReduceL1": _reduce("addf", abs),
    "ReduceL2": _reduce("addf", _square, lambda x: x.apply("math.sqrt")),
    "ReduceLogSum": _reduce("addf", after=scalars.log),
    "ReduceLogSumExp": _log_sum_exp,
    "LpNormalization": _normalize_length,
    "ReduceProd": _reduce("mulf"),
    "ReduceMax": _reduce("maximumf"),
    "ReduceMin": _reduce("minimumf"),
    "CumSum": _accumulate,
    "ReduceMean": _mean,
    "BatchNormalization": _normalize_batch,
}
NORMALIZATIONS: dict[str, Rule] = {
    "Softmax": functools.partial(_softmax, False),
    "LogSoftmax": functools.partial(_softmax, True),
    "LayerNormalization": functools.partial(_normalize_layer, True),
    "RMSNormalization": functools.partial(_normalize_layer, False),
    "InstanceNormalization": _normalize_instances,
    "GroupNormalization": _normalize_groups,
}
