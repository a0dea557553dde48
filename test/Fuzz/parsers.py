# REQUIRES: sanitizers
# RUN: %python %s %t --runs 20000
"""Runs libFuzzer on the parsers of .npy files, layouts and plans, from valid samples."""

import argparse
import io
import os
import subprocess
from pathlib import Path

import numpy as np


def npy_files():
    for version, dtype, order in (
        (1, "<f4", "C"),
        (2, ">c16", "F"),
        (3, "?", "F"),
        (1, "<u2", "C"),
    ):
        for shape in (), (0, 3), (2, 1, 3):
            file = io.BytesIO()
            np.lib.format.write_array(file, np.ones(shape, dtype, order), (version, 0))
            yield file.getvalue()


TEXTS = [
    b"NCHW16c",
    b"OIHW4i16o4i",
    b"tile 6x2, block 4x48, merged, paired",
    b"columns2(rader(2*3)*3); half(bluestein(5, grid2(3, 3))); rows16((2*3)*5)",
]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("scratch", type=Path)
parser.add_argument("--runs", type=int, default=2_000_000, help="inputs for each fuzzer")
options = parser.parse_args()
for name, samples in ("npy", npy_files()), ("text", TEXTS):
    corpus = options.scratch / name
    corpus.mkdir(parents=True, exist_ok=True)
    for number, sample in enumerate(samples):
        (corpus / f"sample-{number}").write_bytes(sample)
    flags = [f"-runs={options.runs}", "-seed=1", "-max_len=512", "-timeout=10"]
    # libFuzzer puts the C++ library before the sanitizer's.
    checks = "allow_user_poisoning=0:detect_container_overflow=0:verify_asan_link_order=0"
    environment = os.environ | {"ASAN_OPTIONS": checks}
    subprocess.run(
        [f"qfft-fuzz-{name}", *flags, f"-artifact_prefix={corpus}-", corpus],
        env=environment,
        check=True,
    )
