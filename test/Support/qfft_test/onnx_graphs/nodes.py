"""Random nodes, which may or may not be valid."""

import numpy as np
from onnx import TensorProto, defs, helper, numpy_helper

from .graph import code_of, noise

FLOATS = [np.float32] * 6 + [np.float64, np.float16]
STORAGE = [np.int8, np.uint8] * 2 + [np.int16, np.uint16, np.int32]
EXTREME = [2**63 - 1, -(2**63), 2**31 - 1, -(2**31)]
RESULT_COUNTS = {"Split": 2, "RNN": 2, "GRU": 2, "LSTM": 3}


class Writer:
    """Each public method gives one node on the value `x`, as its op, operands and parameters."""

    def __init__(self, rng, values):
        self.rng, self.values, self.pick = rng, values, rng.choice
        self.generator = np.random.default_rng(rng.getrandbits(32))

    def value(self, suits=lambda _: True):
        names = [n for n, x in self.values.items() if n[0] == "v" and suits(x)]
        return self.pick(names[-2:] if self.rng.random() < 0.6 else names)

    def _noise(self, shape, x):
        return noise(self.generator, shape, self.values[x].dtype)

    def _partner(self, x):
        like = self.values[x]
        if self.rng.random() < 0.4:
            shape = [self.pick([1, size]) for size in like.shape]
            return self._noise(shape[self.rng.randint(0, like.ndim) :], x)
        return self.value(
            lambda y: y.dtype == like.dtype
            and all(a == b or 1 in (a, b) for a, b in zip(y.shape[::-1], like.shape[::-1]))  # noqa: B905
        )

    def _axes(self, x, extra=0):
        rank = self.values[x].ndim + extra
        axes = self.rng.sample(range(rank), extra or self.pick([1, self.rng.randint(1, rank)]))
        return [axis - self.pick([0, 0, rank]) for axis in axes]

    def _number(self, x, *choices):
        number = self.pick(choices)
        return None if number is None else np.array(number).astype(self.values[x].dtype)

    def _flag(self):
        return self.pick([None, 0, 1])

    def unary(self, x):
        ops = "Abs Neg Reciprocal Sqrt Tanh Sin Cos Exp Log Sigmoid Relu LeakyRelu Elu Identity"
        ops += " Atan Erf Gelu Softplus Softsign Mish HardSigmoid HardSwish Selu Floor Sign Round"
        ops += " Celu IsInf"
        return self.pick(ops.split()), [x], {"alpha": self.pick([None, 0.3, -2.0])}

    def binary(self, x):
        op = self.pick(["Add", "Sub", "Mul", "Div", "Max", "Min", "PRelu", "Sum", "Mean"])
        count = self.rng.randint(0, 2) if op in ("Max", "Min", "Sum", "Mean") else 1
        return op, self.rng.sample([x, *(self._partner(x) for _ in range(count))], count + 1), {}

    def power(self, x):
        exponent = self._number(x, 2, 0.5, -1, 0, 1, 3, 1.5, -0.5)
        exponent = exponent.astype(self.pick([exponent.dtype] * 3 + [np.int64, np.float32]))
        return "Pow", [x, exponent.reshape([1] * self.pick([0, 0, 1, 4]))], {}

    def clip(self, x):
        low, high = (self._number(x, None, bound, -bound, bound * np.inf) for bound in (-0.5, 1))
        return "Clip", [x], {"min": low, "max": high}

    def reduce(self, x):
        options = {"keepdims": self._flag(), "noop_with_empty_axes": self._flag()}
        axes = self.pick([self._axes(x)] * 5 + [None])
        kind = self.pick(["Sum", "L1", "L2", "SumSquare", "Mean", "Max", "Min"])
        return f"Reduce{kind}", [x], options | {"axes": axes}

    def cast(self, x):
        is_whole = self.values[x].dtype.kind in "iu"
        return (
            "Cast",
            [x],
            {"to": code_of(self.pick(FLOATS[-3:] + [*STORAGE, np.int64] * is_whole))},
        )

    def reshape(self, x):
        shape = list(self.values[x].shape)
        new = self.pick(
            [[-1], [0, -1], [-1, 2], [0, 1, -1], [*shape, 1], [*shape, -1], shape[::-1]]
        )
        return self.pick(
            [
                ("Reshape", [x], {"shape": new, "allowzero": self.pick([None, None, 1])}),
                ("Flatten", [x], {"axis": self.pick([None, *range(-len(shape), len(shape) + 1)])}),
                ("Unsqueeze", [x], {"axes": self._axes(x, self.pick([1, 1, 2]))}),
            ]
        )

    def squeeze(self, x):
        return "Squeeze", [x], {"axes": self.pick([None, [], *[self._axes(x)] * 6])}

    def transpose(self, x):
        rank = self.values[x].ndim
        return "Transpose", [x], {"perm": self.pick([None, self.rng.sample(range(rank), rank)])}

    def slice(self, x):
        axes = self._axes(x)
        starts, ends, steps = (
            [self.pick(choices) for _ in axes]
            for choices in (
                [0, 0, 1, 2, -1, -2, -9, 30, *EXTREME[:2]],
                [0, 1, 3, -1, -3, -30, 30, *EXTREME * 2],
                [1, 1, 2, 3, -1, -1, -2, 2**40],
            )
        )
        optional = {"axes": self.pick([None, axes, axes]), "steps": self.pick([None, steps, steps])}
        return "Slice", [x], {"starts": starts, "ends": ends} | optional

    def split(self, x):
        axis = self._axes(x)[0]
        size = self.values[x].shape[axis]
        cut = self.rng.randint(0, size)
        options = self.pick([{"split": [cut, size - cut]}, {"num_outputs": 2}])
        return "Split", [x], options | {"axis": axis}

    def gather(self, x):
        indices = np.array(
            self.pick(
                [0, 1, -1, [0], [-2], [[1]], [1, 0], [0, 2], [-1, 0, 0], [[0, 1], [1, 2]], [-2, -1]]
            )
        )
        return "Gather", [x, indices], {"axis": self.pick([None, self._axes(x)[0]])}

    def scatter(self, x):
        shape = self.values[x].shape
        depth = self.rng.randint(1, len(shape))
        places = np.indices(shape[:depth]).reshape(depth, -1).T
        start = self.rng.randrange(len(places))
        chosen = self.pick([places[start : start + 3], self.generator.permutation(places)[:4]])
        updates = self._noise([len(chosen), *shape[depth:]], x)
        return "ScatterND", [x, chosen, updates], {"reduction": self.pick([None, None, "add"])}

    def index_elements(self, x):
        axis, shape = self._axes(x)[0], self.values[x].shape
        indices = np.argsort(self.generator.random(shape), axis) - self.pick([0, shape[axis]])
        if self.rng.random() < 0.5:
            return "GatherElements", [x, indices], {"axis": axis}
        return "ScatterElements", [x, indices, self._noise(shape, x)], {"axis": axis}

    def triangle(self, x):
        return "Trilu", [x, np.array(self.rng.randint(-2, 2))], {"upper": self._flag()}

    def accumulate(self, x):
        options = {"exclusive": self._flag(), "reverse": self._flag()}
        return "CumSum", [x, np.array(self._axes(x)[0])], options

    def compare(self, x):
        op = self.pick(["Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual"])
        return op, [x, self._partner(x)], {}

    def choose(self, x):
        truths = self.value(lambda y: y.dtype == bool)
        others = [self.value(lambda y: y.dtype == bool)]
        return self.pick(
            [("Not", [truths], {}), (self.pick(["And", "Or", "Xor"]), [truths, *others], {})]
            + [("Where", [truths, x, self._partner(x)], {})] * 4
        )

    def shuffle(self, x):
        options = {"blocksize": 2, "mode": self.pick([None, "CRD"])}
        return self.pick(["DepthToSpace", "SpaceToDepth"]), [x], options

    def pool(self, x):
        axes = self.values[x].shape[2:]
        options = {
            # ONNX Runtime rounds the count of windows up if they are longer than the input.
            "kernel_shape": [self.rng.randint(1, min(size - 1, 4)) for size in axes],
            "strides": self.pick([None, [self.pick([1, 2, 5]) for _ in axes]]),
            "count_include_pad": self._flag(),
        } | self.pick(
            [
                {"pads": [self.pick([0, 1]) for _ in axes] * 2, "ceil_mode": self._flag()},
                {"auto_pad": self.pick(["SAME_UPPER", "SAME_LOWER", "VALID"])},
            ]
        )
        return (
            self.pick(["", "", "", "Global"]) + self.pick(["Max", "Average"]) + "Pool",
            [x],
            options,
        )

    def resize(self, x):
        rank = self.values[x].ndim
        scales = [1] * (rank - 2) + [self.pick([1, 2, 3, 0.5, 1.5]) for _ in range(min(rank, 2))]
        coordinates = [None, "asymmetric", "align_corners", "pytorch_half_pixel"]
        return "Resize", [x], {
            "roi": np.float32([]),
            "scales": np.float32(scales),
            "mode": self.pick([None, "linear", "cubic"]),
            "nearest_mode": self.pick([None, "floor", "ceil", "round_prefer_ceil"]),
            "coordinate_transformation_mode": self.pick(coordinates),
        }  # fmt: skip

    def recurrent(self, x):
        steps, batch, features = self.values[x].shape
        op, gates, functions = self.pick([("RNN", 1, 1), ("GRU", 3, 2), ("LSTM", 4, 3)])
        direction, units = self.pick([None, "reverse", "bidirectional"]), self.rng.randint(1, 9)
        sides = 1 + (direction == "bidirectional")

        def maybe(*shape):
            return self.pick([None, self._noise([sides, *shape], x)])

        weights = [self._noise([sides, gates * units, n], x) / 4 for n in (features, units)]
        names = self.rng.choices(["Tanh", "Sigmoid", "Softsign"], k=sides * functions)
        lengths = self.generator.integers(1, steps + 1, batch, np.int32)
        return op, [x, *weights], {
            "B": maybe(2 * gates * units),
            "sequence_lens": self.pick([None, None, lengths]),
            "initial_h": maybe(batch, units),
            "initial_c": maybe(batch, units),
            "P": maybe(3 * units),
            "activations": self.pick([None, None, names]),
            "clip": self.pick([None, None, 0.7]),
            "direction": direction,
            "hidden_size": units,
            "linear_before_reset": self._flag(),
            "input_forget": self.pick([None, None, 1]),
        }  # fmt: skip

    def concatenate(self, x):
        others = [self._partner(x) for _ in range(self.pick([0, 1, 1, 2]))]
        return "Concat", [x, *others], {"axis": self._axes(x)[0]}

    def pad(self, x):
        axes = self.pick([None, self._axes(x)])
        count = 2 * (len(axes) if axes else self.values[x].ndim)
        value = self._number(x, None, 0, 1.5)
        options = {
            "pads": [self.pick([0, 0, 0, 0, 1, 2, 5, -1]) for _ in range(count)],
            "mode": self.pick([None, "constant", "reflect", "edge", "wrap"]),
        }
        return "Pad", [x], options | {"axes": axes, "value": value, "constant_value": value}

    def as_signal(self, x):
        shape = self.pick([[0, -1, 1], [0, -1, 2], [1, -1, 1], [0, 0, -1, 1]])
        return "Reshape", [x], {"shape": shape}

    def dft(self, x):
        options = {"inverse": self._flag(), "onesided": self._flag()}
        options["dft_length"] = self.pick([None, None, self.rng.randint(1, 12)])
        # ONNX Runtime departs from the specification where the bins do not suit the length.
        if options["inverse"] and options["onesided"]:
            options["dft_length"] = None
        return "DFT", [x], options | {"axis": self.pick([None, self._axes(x)[0]])}

    def stft(self, x):
        # ONNX Runtime aborts on another shape.
        _, samples, _ = self.values[x].shape
        length = self.rng.randint(1, min(samples, 8))
        options = self.pick([{"window": self._noise([length], x)}, {}])
        options["frame_length"] = self.pick([length, None if options else length])
        return "STFT", [x], options | {"frame_step": self.pick([1, 2, 3]), "onesided": self._flag()}

    def window(self, _):
        options = {"size": self.rng.randint(2, 9), "periodic": self._flag()}
        options["output_datatype"] = self.pick([None, TensorProto.DOUBLE])
        return f"{self.pick(['Hann', 'Hamming', 'Blackman'])}Window", [], options

    def convolution(self, x):
        _, channels, *sizes = self.values[x].shape
        groups, filters = self.pick([1, 1, channels]), self.rng.randint(1, 3)
        kernel = [self.rng.randint(1, 4) for _ in sizes]

        def spatial(*choices, ends=1):
            return self.pick([None, [self.pick(choices) for _ in sizes * ends]])

        options = self.pick(
            [
                {"pads": spatial(0, 1, 2, ends=2)},
                {"auto_pad": self.pick(["SAME_UPPER", "SAME_LOWER", "VALID", "NOTSET"])},
            ]
        ) | {
            "B": self.pick([None, self._noise([filters * groups], x)]),
            "group": groups,
            "kernel_shape": self.pick([None, kernel]),
            "strides": spatial(1, 2, 3),
            "dilations": spatial(1, 2),
            "output_padding": spatial(0, 0, 1),
            "output_shape": self.pick(
                [None, None, [n + self.rng.randint(0, n + 3) for n in sizes]]
            ),
        }
        if self.rng.random() < 0.5:
            return (
                "Conv",
                [x, self._noise([filters * groups, channels // groups, *kernel], x)],
                options,
            )
        return "ConvTranspose", [x, self._noise([channels, filters, *kernel], x)], options

    def product(self, x):
        depth, columns = self.values[x].shape[-1], self.rng.randint(1, 9)
        batch = self.pick([(), (), self.values[x].shape[:-2]])
        right = self.pick([self._noise([*batch, depth, columns], x), self.value()])
        options = {"transA": self._flag(), "transB": self._flag(), "alpha": self.pick([None, 0.5])}
        options |= {"C": self.pick([None, self._noise([1], x)]), "beta": self.pick([None, -2.0])}
        return self.pick(["MatMul", "MatMul", "Gemm"]), [x, right], options

    def normalize(self, x):
        axis, shape = self._axes(x)[0], self.values[x].shape
        channels = [abs(self._noise(shape[1:2], x)) for _ in range(4)]
        options = {"axis": axis, "epsilon": 0.1}
        return self.pick(
            [
                (self.pick(["Softmax", "LogSoftmax"]), [x], options),
                ("LayerNormalization", [x, self._noise(shape[axis:], x)], options),
                ("InstanceNormalization", [x, *channels[:2]], options),
                ("BatchNormalization", [x, *channels], options),
            ]
        )

    def _affine(self, op, x, real, storage):
        shape, options = self.pick([[], [], [1]]), {}
        if self.values[x].ndim and self.rng.random() < 0.6:
            axis = self._axes(x)[0]
            shape, options = [self.values[x].shape[axis]], {"axis": None if axis == 1 else axis}
            if self.rng.random() < 0.3:
                shape, options["block_size"] = list(self.values[x].shape), self.pick([2, 3])
                shape[axis] = -(-shape[axis] // options["block_size"])
        scale = np.asarray(self.generator.choice([0.5, 0.1, 0.03, 2, -0.25], shape), real)
        zero_point = noise(self.generator, shape, storage) // 8 * (storage != np.int32)
        if self.rng.random() < 0.7:
            return op, [x, scale, np.asarray(zero_point)], options
        result = storage if op == "QuantizeLinear" else real
        return op, [x, scale], options | {"output_dtype": self.pick([None, code_of(result)])}

    def quantize(self, x):
        return self._affine("QuantizeLinear", x, self.values[x].dtype, self.pick(STORAGE))

    def dequantize(self, _):
        x = self.value(lambda y: y.dtype in STORAGE)
        return self._affine("DequantizeLinear", x, self.pick(FLOATS), self.values[x].dtype)

    def shape(self, x):
        return "Shape", [x], {"start": self.pick([None, 1, -1]), "end": self.pick([None, None, -1])}

    def from_sizes(self, x):
        sizes = self.value(lambda y: y.dtype == np.int64 and y.ndim == 1 and abs(y).sum() < 30)
        fill = {"value": numpy_helper.from_array(np.float32([1.5]))}
        return self.pick([(op, [x, sizes], {}) for op in ("Reshape", "Expand")] + [
            ("ConstantOfShape", [sizes], self.pick([fill, {}]))
        ])  # fmt: skip

    def of_sizes(self, _):
        sizes = self.value(lambda y: y.dtype == np.int64 and y.ndim == 1)
        number = np.array([self.pick([1, 2, -1])])
        op = self.pick(["Add", "Sub", "Mul", "Div", "Concat", "Gather"])
        return op, [sizes, number], {"axis": 0}

    def constant(self, x):
        value = self._noise([self.pick([1, 1, 2, 3]) for _ in range(self.rng.randint(0, 3))], x)
        bounds = [self._number(x, *choices) for choices in ([0, 1, 7], [4, 9, -5], [1, 2, -3, 0.7])]
        return self.pick(
            [
                *[("Constant", [], {"value": numpy_helper.from_array(value)})] * 3,
                ("Constant", [], {"value_ints": [3, -7, 2]}),
                ("Constant", [], {"value_float": 0.3}),
                ("Range", bounds, {}),
            ]
        )

    def other(self, x):
        """Among them are ops that qfft must leave, or may only fold."""
        return self.pick(
            [
                (self.pick(["Ceil", "Sinh", "Asinh", "Hardmax"]), [x], {}),
                ("Mod", [x, self._number(x, 3, -2)], {"fmod": self._flag()}),
                ("CastLike", [x, np.zeros(1, self.pick(FLOATS))], {}),
                ("Tile", [x], {"repeats": [self.pick([1, 2]) for _ in self.values[x].shape]}),
                ("MaxPool", [x], {"kernel_shape": [2], "strides": [2], "ceil_mode": self._flag()}),
            ]
        )


def make_node(opset, op, operands, parameters, constants, first_result):
    """Puts each parameter where the opset has it, if anywhere. Adds to `constants`."""

    def name_of(operand):
        if operand is None or isinstance(operand, str):
            return operand or ""
        name = f"c{len(constants)}"
        constants[name] = np.array(operand, getattr(operand, "dtype", np.int64))
        return name

    schema = defs.get_schema(op, opset)
    operands = [*operands, *(parameters.get(i.name) for i in schema.inputs[len(operands) :])]
    while operands and operands[-1] is None:
        operands.pop()
    attributes = {
        name: value.item() if isinstance(value, np.ndarray) else value
        for name, value in parameters.items()
        if name in schema.attributes
    }
    results = [f"v{first_result + i}" for i in range(RESULT_COUNTS.get(op, 1))]
    return helper.make_node(op, list(map(name_of, operands)), results, **attributes)
