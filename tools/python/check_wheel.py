"""Builds a wheel from the checkout's git URL, installs it anew, and runs the Python tests on it."""

import os
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

_ROOT = Path(__file__).resolve().parents[2]
_TESTS = ["kernel.py", "scipy_fft.py", "Torch/backend.py", "ONNX/import.py", "ONNX/accelerate.py"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        subprocess.run(
            [sys.executable, "-m", "pip", "wheel", "--no-deps", f"git+{_ROOT.as_uri()}"], check=True
        )
        [wheel] = Path().glob("qfft-*.whl")
        venv.create("environment", with_pip=True)
        python = Path("environment/bin/python").absolute()
        subprocess.run([python, "-m", "pip", "install", "--quiet", wheel], check=True)
        # Before the frameworks come into sight, the package must do without them.
        subprocess.run(
            [python, "-c", "import qfft; assert qfft.fft.fft([1, 1])[0] == 2"], check=True
        )
        [packages] = Path().glob("environment/lib/python*/site-packages")
        (packages / "frameworks.pth").write_text(sysconfig.get_path("platlib"))
        by_name = "import torch; torch.compile(lambda x: torch.fft.fft(x), backend='qfft')"
        by_name += "(torch.ones(2))"
        subprocess.run([python, "-c", by_name], check=True)

        tests = _ROOT / "test"
        os.environ["PATH"] = f"{python.parent}:{os.environ['PATH']}"
        os.environ["PYTHONPATH"] = f"{tests / 'Support'}:{tests / 'Python/Torch/Inputs'}"
        for test in _TESTS:
            subprocess.run([python, tests / "Python" / test], check=True)
        print(f"{wheel.name} works")


if __name__ == "__main__":
    main()
