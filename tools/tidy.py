"""Runs clang-tidy on the sources that have changed since it last passed them.

A pass is remembered under a hash of all that could alter it: the source, the project's headers that
it includes, its flags, the checks and clang-tidy's version.
"""

import argparse
import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIDY = "clang-tidy-22"


@dataclass(frozen=True)
class Unit:
    source: Path
    flags: list[str]
    headers: list[Path]


def find_built(build: Path) -> Iterator[Unit]:
    """Ninja knows what a source includes once it has built it, and some are built on demand."""
    commands = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source, words = Path(entry["file"]), shlex.split(entry["command"])
        if any(source.is_relative_to(ROOT / folder) for folder in ("lib", "tools", "test")):
            output = words.index("-o")
            commands[words[output + 1]] = source, words[1:output]
    subprocess.check_call(["ninja", "--quiet", "-C", build, *commands])
    listing = subprocess.check_output(["ninja", "-C", build, "-t", "deps", *commands], text=True)
    for entry in listing.strip().split("\n\n"):
        target, *lines = entry.splitlines()
        headers = [build / line.strip() for line in lines]
        ours = [path for path in headers if path.is_relative_to(ROOT)]
        yield Unit(*commands[target.partition(":")[0]], ours)


def find_benchmark_units(flags: str) -> Iterator[Unit]:
    folder = ROOT / "tools/bench/native"
    for source in sorted(folder.glob("*.cpp")):
        yield Unit(source, shlex.split(flags), sorted(folder.glob("*.h")))


@functools.cache
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def check(unit: Unit, version: str, cache: Path) -> str | None:
    """What clang-tidy objects to, or None if it need not run."""
    files = [ROOT / ".clang-tidy", unit.source, *unit.headers]
    key = json.dumps([version, unit.flags, *map(digest, files)])
    passed = cache / hashlib.sha256(key.encode()).hexdigest()
    if passed.exists():
        return None
    command = [TIDY, "--quiet", str(unit.source), "--", *unit.flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        return f"{result.stdout}{result.stderr}{TIDY} failed on {unit.source}\n"
    passed.touch()
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder of CMake and Ninja")
    parser.add_argument("--benchmark-flags", required=True, help="for its C++, which CMake lacks")
    options = parser.parse_args()
    units = [*find_built(options.build.resolve()), *find_benchmark_units(options.benchmark_flags)]
    version = subprocess.check_output([TIDY, "--version"], text=True)
    cache = ROOT / ".cache/tidy"
    cache.mkdir(parents=True, exist_ok=True)

    results = []
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for result in pool.map(lambda unit: check(unit, version, cache), units):
            print(result or "", end="", flush=True)
            results.append(result)
    print(f"clang-tidy: {len(results)} sources, {results.count(None)} of them unchanged")
    return int(any(results))


if __name__ == "__main__":
    sys.exit(main())
