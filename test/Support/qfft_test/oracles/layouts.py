"""TVM's layout strings, such as NHWC, NCHW4c and OIHW4i16o4i."""

import math
import re


def layout_transform(x, *, src_layout, dst_layout):
    source, destination = _parse(src_layout), _parse(dst_layout)
    axes = [letter for letter, _ in source if letter.isupper()]

    gathered = x.transpose([position for axis in axes for position in _positions(source, axis)])
    sizes = [math.prod(x.shape[position] for position in _positions(source, axis)) for axis in axes]

    split_sizes, order = [], []
    for axis, size in zip(axes, sizes, strict=True):
        positions = _positions(destination, axis)
        blocks = [destination[position][1] for position in positions[1:]]
        split_sizes += [size // math.prod(blocks), *blocks]
        order += positions
    return gathered.reshape(split_sizes).transpose([order.index(i) for i in range(len(order))])


def _parse(layout):
    return [(letter, int(block or 0)) for block, letter in re.findall(r"(\d*)(\D)", layout)]


def _positions(entries, axis):
    """Where the pieces of `axis` lie, from the slowest to the fastest."""
    letters = [letter for letter, _ in entries]
    blocks = [position for position, letter in enumerate(letters) if letter == axis.lower()]
    return [letters.index(axis), *blocks]
