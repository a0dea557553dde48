# REQUIRES: python-package
# RUN: %preload %python %s
"""Seeded random concatenations among other views, against NumPy."""

import random

import numpy as np
import qfft
from qfft._ir import Builder, views
from qfft._ir.elementwise import compute

for seed in range(40):
    rng, generator, b = random.Random(seed), np.random.default_rng(seed), Builder()
    shape = [rng.choice([1, 2, 3, 9, 20]) for _ in range(rng.randint(1, 4))]
    expected = given = generator.standard_normal(shape, np.float32)
    x = b.argument("f32", [rng.choice([size, size, None]) for size in shape])
    for _ in range(rng.randint(1, 3)):
        axis, count = rng.randrange(x.rank), rng.choice([1, 2, 11])
        parts = [(x, expected), (compute(lambda v: -v, "f32", x), -expected)]
        parts += [
            (views.slice_axis(x, axis, 0, count), expected[(slice(None),) * axis + (slice(count),)])
        ]
        parts = rng.choices(parts, k=rng.randint(2, 3))
        x = views.concatenate([part for part, _ in parts], axis)
        expected = np.concatenate([part for _, part in parts], axis)
        step = rng.randrange(5)
        if step == 0:
            order = rng.sample(range(x.rank), x.rank)
            x, expected = views.transpose(x, order), expected.transpose(order)
        elif step == 1:
            x, expected = views.unsqueeze(x, axis), np.expand_dims(expected, axis)
        elif step == 2 and x.rank > 1:
            x = views.reshape(x, [x.shape[0] * x.shape[1], *x.shape[2:]])
            expected = expected.reshape(-1, *expected.shape[2:])
        elif step == 3:
            x, expected = compute(lambda v: v * 2, "f32", x), expected * 2
    text = b.function("f", [x])
    np.testing.assert_array_equal(qfft.compile(text)(given), expected, text, strict=True)
