# REQUIRES: onnx, onnxruntime, recording
# RUN: rm -rf %t && %cmake --install %build --component python --prefix %t > /dev/null
# RUN: cd %t && %preload %python %s %root %recording
"""The files of a wheel hold the compiler and the tools, and show nothing of LLVM."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

root, recording = map(Path, sys.argv[1:])
[native] = Path("qfft").glob("_native.*so")
symbols = subprocess.check_output(["llvm-nm", "-D", "--defined-only", "-j", native], text=True)
assert symbols.split() == ["PyInit__native"], symbols
needed = subprocess.check_output(["ldd", native], text=True)
assert not any(name in needed for name in ("libLLVM", "libMLIR", "libomp", "libav")), needed

# The commands, as pip writes them.
Path("bin").mkdir()
for name, entry in tomllib.loads((root / "pyproject.toml").read_text())["project"][
    "scripts"
].items():
    module, function = entry.split(":")
    script = Path("bin", name)
    script.write_text(f"#!{sys.executable}\nfrom {module} import {function}\nexit({function}())\n")
    script.chmod(0o755)
os.environ |= {"PATH": str(Path("bin").absolute()), "PYTHONPATH": os.getcwd()}
bare = Path(__file__).parent / "Inputs/bare.py"
subprocess.run(
    [sys.executable, bare, root / "docs/examples/spectrogram.mlir", recording], check=True
)

refusal = subprocess.run(["qfft-opt"], input="%x = qfft.nothing", capture_output=True, text=True)
assert refusal.returncode == 1 and "<stdin>:1:6: error" in refusal.stderr, refusal

# A link to one command finds the others.
Path("link").symlink_to("bin/qfft-compile")
subprocess.run(["./link", "model.onnx", "-o", "model.o"], check=True, env=os.environ | {"PATH": ""})

# Without FFmpeg, only audio is lost.
Path("qfft/support/decoder.so").unlink()
command = ["qfft-run", root / "docs/examples/spectrogram.mlir", "--input", recording, "--benchmark"]
refusal = subprocess.run(command, capture_output=True, text=True)
assert refusal.returncode == 1 and "audio needs FFmpeg" in refusal.stderr, refusal
