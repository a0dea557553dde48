"""Describes the CPU, and sets up the process that the contestants share."""

import ctypes
import hashlib
import os
import re
import sys
from functools import cache
from pathlib import Path

from bench.harness.settings import Settings


@cache
def _cpu_info() -> dict[str, str]:
    first_cpu = Path("/proc/cpuinfo").read_text().split("\n\n")[0]
    return dict(re.findall(r"^(.*?)\s*: (.*)$", first_cpu, re.MULTILINE))


def has(feature: str) -> bool:
    return feature in _cpu_info().get("flags", "").split()


def cpu_name() -> str:
    info = _cpu_info()
    return f"{info['model name']} (family {info['cpu family']}, model {info['model']})"


def cpu_key() -> str:
    """Names the cache entries that hold for this CPU alone."""
    vector_features = [flag for flag in _cpu_info()["flags"].split() if "avx" in flag]
    return hashlib.sha256(repr((cpu_name(), vector_features)).encode()).hexdigest()[:10]


def uses_avx512(settings: Settings) -> bool:
    return has("avx512f") and not settings.limit_to_avx2


def mark_for_unlimited_rival(settings: Settings) -> str:
    """Why a library without an instruction-set switch is not scored, if it is not."""
    exceeds_limit = settings.limit_to_avx2 and (has("avx512f") or has("avx_vnni"))
    return "cannot be limited to AVX2" if exceeds_limit else ""


def configure_process(settings: Settings) -> None:
    """Must run before any rival loads: they read the environment once."""
    os.environ.update(
        OMP_NUM_THREADS=str(settings.threads),
        MKL_NUM_THREADS=str(settings.threads),
        MKL_THREADING_LAYER="GNU" if settings.threads > 1 else "SEQUENTIAL",
        # Idle workers must be asleep by the time that the next contestant starts.
        KMP_BLOCKTIME="10",
        ORT_DISABLE_TELEMETRY="1",
    )
    if settings.limit_to_avx2:
        os.environ.update(
            MKL_ENABLE_INSTRUCTIONS="AVX2", ONEDNN_MAX_CPU_ISA="AVX2", ATEN_CPU_CAPABILITY="avx2"
        )
    # Keep freed memory, so that rivals which allocate on each call pay no page faults.
    trim_threshold, mmap_max = -1, -4
    libc = ctypes.CDLL(None)
    libc.mallopt(trim_threshold, 2**31 - 1)
    libc.mallopt(mmap_max, 0)


def restart_with(library: Path) -> None:
    """Starts the benchmark again with `library` in place of the system's, unless it is already."""
    if str(library.resolve()) in Path("/proc/self/maps").read_text():
        os.environ.pop("LD_PRELOAD", None)  # The compilers that we start keep the system's.
    elif os.environ.get("LD_PRELOAD") != str(library):
        sys.stdout.flush()
        os.execve(sys.executable, sys.orig_argv, {**os.environ, "LD_PRELOAD": str(library)})
