# RUN: %python %s %t
"""The ways in which NumPy stores an array all read alike."""

import numpy as np
from Inputs.command_line import assert_same, enter_scratch, evaluate, identity

enter_scratch()
values = np.arange(24).reshape(2, 3, 4)

array = (values - 0.5j * values).astype(np.complex64)
source = identity("tensor<?x3x?xcomplex<f32>>")
for version in (1, 0), (2, 0), (3, 0):
    with open("versioned.npy", "wb") as file:
        np.lib.format.write_array(file, array, version)
    assert_same(evaluate(source, "versioned.npy"), array)
assert_same(evaluate(source, np.asfortranarray(array)), array)
assert_same(evaluate(source, array.astype(">c8")), array)
assert_same(evaluate(source, array[:0]), array[:0])

# NumPy has no bf16, which travels as its bits.
for element, code in {"i1": "b1", "ui8": "u1", "i64": "i8", "f16": "f2", "bf16": "u2"}.items():
    stored = np.asfortranarray(values.astype(f">{code}"))
    assert_same(evaluate(identity(f"tensor<2x3x4x{element}>"), stored), values.astype(code))
