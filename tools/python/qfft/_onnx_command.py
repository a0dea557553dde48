"""The command `qfft-onnx`. It lies outside `qfft.onnx` so that it can say if `onnx` is missing."""

import argparse
import ast
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from qfft import __version__
from qfft._command import run_command
from qfft._files import protect_inputs, write_files


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(1, f"{self.format_usage()}error: {message}\n")


def _split(text: str) -> tuple[str, str]:
    name, separator, value = text.partition("=")
    if not separator:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, but found '{text}'")
    return name, value


def _read_arrays(path: Path) -> Any:
    """The array of a .npy file, or those of a .npz file by name."""
    try:
        loaded = np.load(path)
        return loaded if isinstance(loaded, np.ndarray) else dict(loaded)
    except OSError as error:
        raise OSError(f"cannot read '{path}': {error.strerror or error}") from None
    # NumPy passes on whatever its parser, zipfile and zlib raise.
    except Exception:
        raise ValueError(f"'{path}' is no whole .npy or .npz file of plain arrays") from None


def _constant(text: str) -> tuple[str, Any]:
    name, value = _split(text)
    try:
        return name, Path(value) if value.endswith(".npy") else ast.literal_eval(value)
    except (SyntaxError, TypeError, ValueError):
        raise argparse.ArgumentTypeError(f"'{value}' is no number, list or .npy file") from None


def _size(text: str) -> tuple[str, int]:
    name, value = _split(text)
    if not value.isdecimal():
        raise argparse.ArgumentTypeError(f"a size is a whole number, but found '{value}'")
    return name, int(value)


def _make_parser() -> argparse.ArgumentParser:
    shared = _Parser(add_help=False)
    shared.add_argument("model", type=Path)
    shared.add_argument(
        "--constant",
        type=_constant,
        action="append",
        default=[],
        metavar="INPUT=VALUE",
        help="fix an input to a number, a list or a .npy file",
    )
    shared.add_argument(
        "--size",
        type=_size,
        action="append",
        default=[],
        metavar="NAME=N",
        help="fix a named dynamic size",
    )
    shared.add_argument("-v", "--verbose", action="store_true", help="name every node")
    parser = _Parser(
        prog="qfft-onnx", description="Takes the parts of an ONNX model that qfft is good at."
    )
    parser.add_argument("--version", action="version", version=f"qfft {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    add = commands.add_parser("import", parents=[shared], help="write qfft IR").add_argument
    add("-o", dest="output", type=Path, metavar="FILE", help="default: standard output")
    add("--whole", action="store_true", help="fail unless qfft takes every node")
    add("--name", default="main", help="of the function of a whole model (default: main)")
    add = commands.add_parser(
        "accelerate", parents=[shared], help="compile kernels for ONNX Runtime"
    ).add_argument
    add(
        "-o",
        dest="output",
        type=Path,
        required=True,
        metavar="DIR",
        help="gets the model and its library",
    )
    add("--ort-include", type=Path, metavar="DIR", help="where ONNX Runtime's headers are")
    add("--cpu", help="LLVM CPU names, with commas between them (default: the host)")
    add("--threads", type=int, default=1, help="for each kernel (default: 1)")
    add(
        "--sample",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="check the outputs and the speed on these inputs: a .npz file with an array for each "
        "input, or a .npy file for the only one; may be repeated",
    )
    add(
        "--tolerance",
        type=float,
        default=1e-3,
        metavar="X",
        help="the largest relative L2 error of an output on a sample (default: %(default)s)",
    )
    add(
        "--leave",
        action="append",
        default=[],
        metavar="NAME",
        help="leave this node, or every node of this op type; may be repeated",
    )
    add(
        "--take-fragile",
        action="store_true",
        help="also take nodes whose rounding could make a later op give NaN or infinity",
    )
    return parser


def _read_bindings(options: argparse.Namespace, outputs: Sequence[Path]) -> dict[str, Any]:
    protect_inputs([value for _, value in options.constant if isinstance(value, Path)], outputs)
    constants = {n: _read_arrays(v) if isinstance(v, Path) else v for n, v in options.constant}
    return {"constants": constants, "sizes": dict(options.size)}


def _accelerate(options: argparse.Namespace) -> None:
    from qfft.onnx._accelerate import accelerate, output_paths

    outputs = output_paths(options.output)
    protect_inputs(options.sample, outputs)
    result = accelerate(
        options.model,
        options.output,
        ort_include=options.ort_include,
        cpu=options.cpu,
        threads=options.threads,
        samples=list(map(_read_arrays, options.sample)),
        tolerance=options.tolerance,
        leave=options.leave,
        take_fragile=options.take_fragile,
        **_read_bindings(options, outputs),
    )
    print(result.describe(verbose=options.verbose))


def _import(options: argparse.Namespace) -> None:
    from qfft.onnx import import_model
    from qfft.onnx._grouping import group_reasons
    from qfft.onnx._load import find_files

    outputs = [] if options.output in (None, Path("-")) else [options.output]
    imported = import_model(
        options.model, whole=options.whole, name=options.name, **_read_bindings(options, outputs)
    )
    protect_inputs(find_files(options.model), outputs)
    if outputs:
        write_files({options.output: imported.text.encode()})
    else:
        print(imported.text, end="", flush=True)
    left = imported.report.left
    for line in map(": ".join, left.items()) if options.verbose else group_reasons(left):
        print(f"warning: left {line}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    def act() -> None:
        options = _make_parser().parse_args(arguments)
        {"accelerate": _accelerate, "import": _import}[options.command](options)

    return run_command(act, "onnx")
