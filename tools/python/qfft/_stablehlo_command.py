"""The command `qfft-stablehlo`. It stands apart so that it can say if IREE is missing."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from qfft import __version__
from qfft._command import run_command
from qfft._files import protect_inputs, write_files


def _convert(source: Path, output: Path) -> None:
    from qfft.stablehlo import import_module

    standard = Path("-")
    protect_inputs([source], [output])
    text = import_module(sys.stdin.buffer.read() if source == standard else source)
    if output == standard:
        print(text, end="", flush=True)
    else:
        write_files({output: text.encode()})


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        "qfft-stablehlo", description="Converts StableHLO, as jax.export gives it, for qfft's tools"
    )
    parser.add_argument("input", type=Path, help="text or bytecode, or - for standard input")
    parser.add_argument("-o", "--output", type=Path, default=Path("-"))
    parser.add_argument("--version", action="version", version=f"qfft {__version__}")
    options = parser.parse_args(arguments)
    return run_command(lambda: _convert(options.input, options.output), "stablehlo")


if __name__ == "__main__":
    sys.exit(main())
