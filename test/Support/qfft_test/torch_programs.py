"""Random torch programs, as Python source.

A step is kept if eager mode accepts it and gives finite values, so no rule of torch's is restated.
"""

import contextlib
import random
from dataclasses import dataclass, field

import torch
import torch.ao.quantization.fx._decomposed

NAMES = {"torch": torch, "F": torch.nn.functional, "Q": torch.ops.quantized_decomposed}
FLOATS = ["float32"] * 6 + ["float64"] * 2 + ["float16", "bfloat16"]
COMPLEX = ["complex64"] * 3 + ["complex128"]
INTEGERS = ["int8", "uint8", "int16", "int32", "int64", "bool"]
# How an input lies in memory. Each keeps the shape of `x`.
LAYOUTS = ["x"] * 5 + [
    "x.transpose(0, -1).contiguous().transpose(0, -1)",
    "x.movedim(1 % x.ndim, -1).contiguous().movedim(-1, 1 % x.ndim)",
    "torch.stack([x, x], -1)[..., 1]",
    "x[:1].expand(x.shape)",
    "x.conj()",
    "x.conj()",
    "torch._neg_view(x) if x.is_floating_point() or x.is_complex() else x",
    "torch.complex(x, x).conj().imag if x.dtype == torch.float32 else x.conj()",
]
MOST_ELEMENTS = 4000


@dataclass
class Input:
    dtype: str
    axes: list[int]
    """Which of the program's sizes it has."""
    layout: str
    role: str
    """A "tensor", a "parameter", a "trained" one, or an "alias" of the first input."""


@dataclass
class Step:
    name: str
    text: str
    operands: list[str]
    is_exact: bool
    block: str = ""


@dataclass
class Program:
    inputs: list[Input]
    sizes: list[list[int]]
    """For each call."""
    is_dynamic: bool
    mode: type
    steps: list[Step] = field(default_factory=list)
    results: list[str] = field(default_factory=list)

    def __str__(self):
        notes = [*self.inputs, f"dynamic={self.is_dynamic}, in {self.mode.__name__}"]
        return "".join(f"# {note}\n" for note in notes) + self.source()

    def source(self, disturbs=False):
        lines = []
        for step in self.steps:
            lines.append(f"with {step.block}: " * bool(step.block) + f"{step.name} = {step.text}")
            if disturbs and not step.is_exact:
                lines.append(f"disturb({step.name}, {', '.join(step.operands)})")
        lines.append(f"return [{', '.join(self.results)}]")
        arguments = ", ".join(f"v{i}" for i in range(len(self.inputs)))
        return "\n    ".join([f"def program({arguments}):", *lines])

    def function(self, disturb=None):
        names = {**NAMES, "disturb": disturb}
        exec(self.source(disturbs=bool(disturb)), names)
        return names["program"]

    def disturbed(self, seed, sign):
        """The function, with noise of a few ulps of the largest value after each inexact step."""
        generator = torch.Generator().manual_seed(seed)

        def disturb(result, *operands):
            # A step that gives back an expanded operand has rounded nothing.
            if not (_is_inexact(result) and result.numel()) or 0 in result.stride():
                return
            # A step may round to its narrowest operand before it widens.
            floats = [x for x in (result, *operands) if _is_inexact(x) and x.numel()]
            epsilon = max(torch.finfo(x.dtype).eps for x in floats)
            largest = max(x.detach().abs().nan_to_num(0, 0).max().item() for x in floats)
            wide = torch.complex128 if result.is_complex() else torch.float64
            noise = torch.randn(result.shape, dtype=wide, generator=generator)
            ulps = 1 if epsilon > 1e-4 else 4
            result.data.add_(noise * (sign * ulps * epsilon * largest))

        return self.function(disturb)

    def make_inputs(self, sizes, seed):
        generator = torch.Generator().manual_seed(seed)
        tensors = []
        for spec in self.inputs:
            if spec.role == "alias":
                tensors.append(tensors[0].detach()[..., :])
                continue
            shape, dtype = [sizes[axis] for axis in spec.axes], getattr(torch, spec.dtype)
            if spec.dtype in INTEGERS:
                x = torch.randint(-3, 4, shape, generator=generator).to(dtype)
            else:
                x = torch.randn(shape, dtype=dtype, generator=generator)
            x = eval(spec.layout if shape else "x", NAMES | {"x": x})
            if spec.role != "tensor":
                x = torch.nn.Parameter(x, spec.role == "trained" and _is_inexact(x))
            tensors.append(x)
        return tensors


def _is_inexact(x):
    return x.is_floating_point() or x.is_complex()


class Writer:
    """Each public method gives the text of one step on the value `x`."""

    def __init__(self, rng, values):
        self.rng, self.values, self.pick = rng, values, rng.choice
        self.operands = []

    def value(self, suits=lambda _: True):
        names = [name for name, value in self.values.items() if suits(value)] or [*self.values]
        self.operands.append(self.pick(names[-2:] if self.rng.random() < 0.6 else names))
        return self.operands[-1]

    def _partner(self, x):
        def broadcasts(y):
            pairs = zip(y.shape[::-1], self.values[x].shape[::-1], strict=False)
            return all(a == b or 1 in (a, b) for a, b in pairs)

        return self.value(broadcasts)

    def _axis(self, x, extra=0):
        rank = max(self.values[x].ndim + extra, 1)
        return self.rng.randrange(-rank, rank)

    def _axes(self, x):
        rank = self.values[x].ndim
        axes = self.rng.sample(range(rank), self.rng.randint(min(rank, 1), rank))
        return [axis - self.pick([0, rank]) for axis in axes]

    def _number(self):
        return self.pick(["2", "-3", "0", "1", "0.1", "-1.5", "True", "1j", "(0.5 - 2j)"])

    def _dtype(self, names):
        return f"torch.{self.pick(names)}"

    def _options(self, **choices):
        chosen = {key: self.pick(values) for key, values in choices.items()}
        return "".join(f", {key}={value}" for key, value in chosen.items() if value is not None)

    def _window(self, length):
        kind = self.pick(["hamming_window", "kaiser_window", "ones"])
        window = f"torch.{kind}({length}, dtype={self._dtype(FLOATS)})"
        return self.pick([None, window, window, window, f"torch.arange(1, {length + 1})"])

    def _real(self, x):
        return f"{x}.{self.pick(['real', 'imag'])}" if self.values[x].is_complex() else x

    def transform(self, x):
        family = self.pick(["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"])
        norm = self._options(norm=[None, None, "'ortho'", "'forward'"])
        if self.rng.random() < 0.7:
            n = [None, None, self.rng.randint(1, 12), f"{x}.shape[0] + 1"]
            return f"torch.fft.{family}({x}{self._options(n=n, dim=[None, self._axis(x)])}{norm})"
        axes = self._axes(x)
        lengths = [self.pick([-1, 1, 2, 3, 6]) for _ in axes]
        options = self._options(s=[None, lengths], dim=[None, axes, axes])
        return f"torch.fft.{family}{self.pick('2n')}({x}{options}{norm})"

    def shift(self, x):
        name = self.pick(["fftshift", "ifftshift"])
        return f"torch.fft.{name}({x}{self._options(dim=[None, self._axis(x), self._axes(x)])})"

    def frequencies(self, x):
        name, n = self.pick(["fftfreq", "rfftfreq"]), self.pick([f"{x}.shape[-1]", 1, 6])
        options = self._options(d=[None, 2, 0.1], dtype=[None, self._dtype(FLOATS)])
        return f"torch.fft.{name}({n}{options})"

    def _framing(self, n):
        length = self.pick([n, self.rng.randint(1, n)])
        return self._options(
            hop_length=[None, 1, 2, 3],
            win_length=[length if length != n else None],
            window=[self._window(length)],
            center=[None, False],
            normalized=[None, True],
            onesided=[None, None, False, True],
        )

    def stft(self, x):
        n = self.rng.randint(2, 9)
        options = self._framing(n) + self._options(
            pad_mode=[None, "'constant'", "'replicate'", "'circular'"],
            return_complex=[True, True, False],
            align_to_window=[None] * 6 + [False, True],
        )
        signal = f"{x}.flatten(1)" if self.values[x].ndim > 2 else x
        return f"torch.stft({signal}, {n}{options})"

    def istft(self, x):
        bins = self.values[x].shape[-2]
        n = self.pick([bins, 2 * bins - 1, max(2 * bins - 2, 1)])
        options = self._framing(n) + self._options(
            length=[None, None, self.rng.randint(1, 20)], return_complex=[None, None, True]
        )
        return (
            f"torch.istft({x if self.values[x].is_complex() else f'({x} * 1j + 1)'}, {n}{options})"
        )

    def convolution(self, x):
        data = self.values[x]
        rank, is_forward = self.pick([1, 1, 2, 2, 3]), self.pick([False, True])
        channels = data.shape[-rank - 1]
        groups = self.pick([1, 1, channels])
        shape = [channels, self.rng.randint(1, 3), *(self.rng.randint(1, 4) for _ in range(rank))]
        outputs = shape[1] * groups
        if is_forward:
            shape[:2] = outputs, channels // groups
        like = f"dtype={x}.real.dtype"
        weight = f"torch.linspace(-1, 2, {torch.Size(shape).numel()}, {like}).view({shape})"

        def spatial(*choices):
            return [None, self.pick(choices), [self.pick(choices) for _ in range(rank)]]

        options = self._options(
            bias=[None, f"torch.arange({outputs}, {like})"],
            stride=spatial(1, 2, 3),
            padding=spatial(0, 1, 2),
            output_padding=[None] if is_forward else spatial(0, 0, 1),
            dilation=spatial(1, 2),
            groups=[groups],
        )
        return (
            f"F.conv{'' if is_forward else '_transpose'}{rank}d({self._real(x)}, {weight}{options})"
        )

    def layer(self, x):
        y, axis = self._real(x), self._axis(x)
        return self.pick(
            [
                f"{y} @ {self._real(self.value())}{self.pick(['', '.mT'])}",
                f"F.linear({y}, {y}.flatten(0, -2), {y}.flatten(0, -2)[:, 0])",
                f"{y}.{self.pick(['softmax', 'log_softmax'])}({axis})",
                f"F.{self.pick(['layer', 'rms'])}_norm({y}, {y}.shape[{axis}:], eps=0.1)",
                f"F.group_norm({y}, {self.pick([1, 2])}, eps=0.1)",
                f"F.{self.pick(['max', 'avg'])}_pool1d({y}, 3, 2, 1, ceil_mode={axis < 0})",
                f"F.interpolate({y}, scale_factor=2.0, mode={self.pick(['nearest', 'linear'])!r})",
            ]
        )

    def reduce(self, x):
        name = self.pick(["sum", "mean", "amax", "amin"])
        return f"{x}.{name}({self._axes(x)}, {self.pick([False, True])})"

    def _affine(self, direction, x, storage, more=""):
        limits = torch.iinfo(storage)
        bounds = f"{self.pick([limits.min, 0])}, {self.pick([limits.max, 15])}, {storage}{more}"
        if self.rng.random() < 0.5:
            scale, zero_point = self.pick([0.1, 0.5, 0.03]), self.pick([0, 3])
            if self.rng.random() < 0.3:
                scale, zero_point = f"torch.full([1], {scale})", f"torch.full([], {zero_point})"
            return f"Q.{direction}_per_tensor({x}, {scale}, {zero_point}, {bounds})"
        axis = self.rng.randrange(self.values[self.operands[0]].ndim)
        count = self.values[self.operands[0]].shape[axis]
        scales = f"torch.linspace(0.05, 0.4, {count}, dtype={self._dtype(FLOATS)})"
        zero_points = f"torch.arange({count}, dtype={self._dtype(INTEGERS[:-1])})"
        return f"Q.{direction}_per_channel({x}, {scales}, {zero_points}, {axis}, {bounds})"

    def quantize(self, x):
        storage = self.pick([torch.int8, torch.uint8, torch.int16])
        return self._affine("quantize", self._real(x), storage)

    def dequantize(self, x):
        result = self._options(out_dtype=[None, self._dtype(FLOATS)])
        return self._affine("dequantize", x, self.values[x].dtype, result)

    def unary(self, x):
        methods = "neg abs reciprocal sqrt rsqrt exp log log2 log10 log1p sin cos tanh sigmoid erf"
        return self.pick(
            [
                f"{x}.{self.pick([*methods.split(), 'angle', 'square'])}()",
                f"{x}.abs().{self.pick(methods.split())}()",
                f"F.{self.pick(['relu', 'relu6', 'silu', 'elu', 'selu', 'softsign'])}({x})",
                f"F.{self.pick(['leaky_relu', 'elu'])}({x}, {self.pick([0.2, -2])})",
                f"{self.pick([x, f'{x}.abs()'])} ** {self.pick([0, 1, 2, 3, -1, 0.5, -0.5, 1.5])}",
                f"{x}.clamp({self.pick([None, -1, 0.25])}, {self.pick([None, 0, 1.5])})",
                f"{x}.conj_physical()",
            ]
        )

    def binary(self, x):
        y = self.pick([self._partner(x), self._partner(x), self._number(), f"{x}.shape[0]"])
        name = self.pick(["maximum", "minimum", "atan2", "complex", "polar", "clamp_min"])
        return self.pick(
            [
                f"{x} {self.pick('+-*/')} {y}",
                f"{y} {self.pick('+-*/')} {x}",
                f"torch.{self.pick(['add', 'sub', 'rsub'])}({x}, {y}, alpha={self._number()})",
                f"torch.{name}({x}, {y})",
            ]
        )

    def choice(self, x):
        y = self.pick([self._partner(x), self._number()])
        condition = f"{self._real(x)} {self.pick(['<', '<=', '>', '>=', '==', '!='])} {y}"
        return self.pick([condition, f"torch.where({condition}, {x}, {self._partner(x)})"])

    def cast(self, x):
        return f"{x}.to({self._dtype(FLOATS + COMPLEX + INTEGERS[2:4])})"

    def view(self, x):
        axis, other, rank = self._axis(x), self._axis(x), self.values[x].ndim
        bounds = [self.pick(["", "", 1, 2, -1, -2, 9, f"{x}.shape[0] // 2"]) for _ in range(2)]
        index = f"{bounds[0]}:{bounds[1]}:{self.pick(['', '', 2, 3])}"
        return x + self.pick(
            [
                *(".real", ".imag", ".conj()", ".conj().imag", ".mH", ".mT", ".detach()"),
                *(".resolve_conj()", ".resolve_neg()", ".contiguous()", ".clone()"),
                f".transpose({axis}, {other})",
                f".permute({self.rng.sample(range(rank), rank)})",
                f".flatten({axis})",
                f".reshape({self.pick(['-1', '2, -1', f'-1, {x}.shape[0]'])})",
                f".unsqueeze({self._axis(x, 1)})",
                f".squeeze({self.pick(['', axis])})",
                f".expand(2, *{x}.shape)",
                f"[{self.pick(['', '..., ', ':, '])}{index}]",
                f"[..., {index}]",
                f".select({axis}, {self.pick([0, 1, -1])})",
                f".chunk({self.pick([2, 3])}, {axis})[-1]",
                f".split({self.pick([1, 2, 3])}, {axis})[0]",
                f".unbind({axis})[-1]",
                f".unfold({self.pick([-1, axis])}, {self.pick([1, 2, 4])}, {self.pick([1, 3])})",
            ]
        )

    def move(self, x):
        y = self.value(lambda y: y.shape == self.values[x].shape)
        margins = [self.pick([0, 1, 2, 3, -1]) for _ in range(self.pick([2, 2, 4]))]
        mode = self.pick(["value=1.5", "value=0", "'reflect'", "'replicate'", "'circular'"])
        return self.pick(
            [
                f"torch.view_as_real({x})",
                f"torch.view_as_complex(torch.stack([{x}, {y}], -1))",
                f"torch.cat([{x}, {y}], {self._axis(x)})",
                f"torch.stack([{y}, {x}], {self._axis(x, 1)})",
                f"{x}.flip({self._axes(x)})",
                f"F.pad({x}, {margins}, {mode})",
                f"torch.broadcast_tensors({x}, {self._partner(x)})[0]",
            ]
        )

    def update(self, x):
        y = self._partner(x)
        return self.pick(
            [
                f"{x}.mul_({self._number()})",
                f"{x}.add_({y})",
                f"{x}.copy_({y})",
                f"{x}.data.neg_()",
                f"{x}[..., :1].zero_()",
                f"{x}; {x}[0] = 1",
                f"{x}; {x} -= 1",
                f"F.relu({x}, inplace=True)",
                f"torch.add({y}, 1, out={x})",
            ]
        )

    def foreign(self, x):
        """What qfft must leave to torch, between what it takes."""
        return self.pick(
            [
                f"{x}.cumsum({self._axis(x)})",
                f"{x}.roll(1)",
                f"torch.gradient({x}, dim={self._axis(x)})[0]",
                f"torch.vmap(torch.fft.fft)({x})",
                f"torch.func.grad(lambda t: torch.fft.rfft(t).real.square().sum())({x})",
                f"torch.func.jvp(torch.fft.fft, ({x},), ({x} * 2,))[1]",
            ]
        )


KERNELS = ["transform"] * 5 + ["stft", "istft", "convolution", "quantize", "dequantize"] * 2
KERNELS += ["layer", "layer", "shift", "shift", "frequencies"]
OTHERS = (
    ["unary", "binary", "view"] * 3
    + ["move", "update"] * 2
    + ["choice", "cast", "foreign", "reduce"]
)
# These give the same bits for the same operands. Their results may be views, or hold no floats.
EXACT = {"shift", "quantize", "choice", "view", "move", "cast"}
BLOCKS = [""] * 30 + ["torch.no_grad()", "torch.enable_grad()", "torch.autocast('cpu')"]


def _try_step(program, rng, kind, values):
    """The values after one more step, or None if eager mode has no finite answer to it."""
    writer = Writer(rng, values)
    try:
        x = writer.value(lambda x: kind != "dequantize" or not _is_inexact(x))
        text = getattr(writer, kind)(x)
        step = Step(f"v{len(values)}", text, writer.operands, kind in EXACT, rng.choice(BLOCKS))
        names = [*values, step.name]
        trial = Program(program.inputs, [], False, program.mode, [*program.steps, step], names)
        # From the start, since a step that fails may have written something.
        inputs = program.make_inputs(program.sizes[0], 0)
        with program.mode():
            results = trial.function()(*inputs)
        # Eager mode has few ops on pairs of halves.
        is_half_complex = results[-1].is_complex() and results[-1].itemsize < 8
        if results[-1].numel() > MOST_ELEMENTS or is_half_complex:
            return None
        if not all(x.isfinite().all() for x in results):
            return None
        if not results[-1].numel() and rng.random() < 0.8:
            return None
    except (RuntimeError, IndexError, TypeError, ValueError, AssertionError, SyntaxError):
        return None
    except AttributeError:
        return None
    program.steps.append(step)
    return dict(zip(names, results, strict=True))


def random_program(seed):
    rng = random.Random(seed)
    axes = list(range(4 - rng.choice([1, 2, 2, 3, 3, 4]), 4))
    inputs = []
    for position in range(rng.randint(1, 3)):
        dtype = rng.choice(FLOATS + COMPLEX * 2 + rng.sample(INTEGERS, 3))
        own = axes[rng.randint(0, len(axes)) :] if position and rng.random() < 0.4 else axes
        role = rng.choice(["tensor"] * 7 + ["parameter"] * 2 + ["trained", "alias"] * position)
        inputs.append(Input(dtype, own, rng.choice(LAYOUTS), role))

    is_dynamic = rng.random() < 0.3
    sizes = [rng.choice([1, 2, 3, 4, 5]) for _ in range(3)] + [rng.choice([1, 2, 5, 8, 11, 18])]
    others = [size + rng.choice([0, 0, 1, 3]) * is_dynamic for size in sizes]
    mode = rng.choice([contextlib.nullcontext] * 3 + [torch.no_grad, torch.inference_mode])
    program = Program(inputs, [sizes, others], is_dynamic, mode)

    values = {f"v{i}": x for i, x in enumerate(program.make_inputs(sizes, 0))}
    kinds = rng.choices(KERNELS, k=rng.randint(1, 2)) + rng.choices(OTHERS, k=rng.randint(2, 12))
    rng.shuffle(kinds)
    for kind in kinds:
        for _ in range(12):
            if later := _try_step(program, rng, kind, values):
                values = later
                break
    used = {name for step in program.steps for name in step.operands[:1]}
    program.results = [step.name for step in program.steps if step.name not in used]
    program.results += rng.choices([*values], k=rng.randint(1, 2))
    return program
