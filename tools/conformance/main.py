"""Compares compiled qfft ops, on both paths, with PyTorch, ONNX Runtime and TensorFlow."""

import argparse
import sys
import tempfile
from pathlib import Path

import against_onnxruntime
import against_pytorch
import against_tensorflow
from comparison import Difference, Group
from qfft_test.configurations import BOTH_PATHS
from qfft_test.runner import find_failures

GROUPS: dict[str, Group] = {
    f"{framework}/{group.__name__}": group
    for framework, groups in {
        "pytorch": against_pytorch.GROUPS,
        "onnxruntime": against_onnxruntime.GROUPS,
        "tensorflow": against_tensorflow.GROUPS,
    }.items()
    for group in groups
}


def run_group(name: str, scratch: Path) -> tuple[int, int]:
    """Prints the group's line and its problems, and returns the numbers of cases and problems."""
    entries = list(GROUPS[name]())
    differences = [entry for entry in entries if isinstance(entry, Difference)]
    cases = [entry.case if isinstance(entry, Difference) else entry for entry in entries]
    problems = [str(f) for f in find_failures(dict(enumerate(cases)), BOTH_PATHS, scratch)]
    problems += [f"FAIL no longer a difference: {d.title}" for d in differences if not d.is_real()]
    verdict = f"{len(problems)} FAILED" if problems else "as documented" if differences else "agree"
    print(f"{name:<36}{len(cases):>4} cases  {verdict}", *problems, sep="\n", flush=True)
    return len(cases), len(problems)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="run the groups that contain this")
    pattern = parser.parse_args().filter
    names = [name for name in GROUPS if pattern in name]
    if not names:
        parser.error(f"no group matches '{pattern}'; the groups are {', '.join(GROUPS)}")

    print(
        against_pytorch.VERSION, against_onnxruntime.VERSION, against_tensorflow.VERSION, sep=", "
    )
    with tempfile.TemporaryDirectory() as scratch:
        counts = [run_group(name, Path(scratch, name)) for name in names]
    cases, problems = map(sum, zip(*counts, strict=True))
    print(f"{cases} cases in {len(names)} groups, each on both paths: {problems} failed")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
