"""The command `qfft-onnx`. It lies outside `qfft.onnx` so that it can say if `onnx` is missing."""

import argparse
import ast
import sys
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from qfft._files import write_files


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(1, f"{self.format_usage()}error: {message}\n")


def _split(text: str) -> tuple[str, str]:
    name, separator, value = text.partition("=")
    if not separator:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, but found '{text}'")
    return name, value


def _constant(text: str) -> tuple[str, Any]:
    name, value = _split(text)
    try:
        return name, np.load(value) if value.endswith(".npy") else ast.literal_eval(value)
    except (EOFError, OSError, SyntaxError, ValueError):
        raise argparse.ArgumentTypeError(
            f"'{value}' is no number, list or readable .npy file"
        ) from None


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
    parser = _Parser(
        prog="qfft-onnx", description="Takes the parts of an ONNX model that qfft is good at."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    add = commands.add_parser("import", parents=[shared], help="write qfft IR").add_argument
    add("-o", dest="output", type=Path, metavar="FILE", help="default: standard output")
    add("--whole", action="store_true", help="fail unless qfft takes every node")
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
    return parser


def _run(options: argparse.Namespace) -> None:
    from qfft import onnx

    bindings: dict[str, Any] = {"constants": dict(options.constant), "sizes": dict(options.size)}
    if options.command == "accelerate":
        result = onnx.accelerate(
            options.model,
            options.output,
            ort_include=options.ort_include,
            cpu=options.cpu,
            threads=options.threads,
            **bindings,
        )
        print(
            result.report.describe(),
            f"wrote {result.model} and {result.library}",
            sep="\n",
        )
        return
    imported = onnx.import_model(options.model, whole=options.whole, **bindings)
    if options.output in (None, Path("-")):
        print(imported.text, end="")
    else:
        write_files({options.output: imported.text.encode()})
    for node, reason in imported.report.left.items():
        print(f"warning: left {node}: {reason}", file=sys.stderr)


def main() -> int:
    try:
        _run(_make_parser().parse_args())
    except ModuleNotFoundError as error:
        print(f"error: {error}; install qfft with its 'onnx' extra", file=sys.stderr)
    except (OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
    else:
        return 0
    return 1
