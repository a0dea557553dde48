"""Races qfft against other libraries. docs/benchmark.md describes the method."""

import argparse
import os
import sys
from pathlib import Path

# Rows run in forked processes, which is safe only while this one has a single thread.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from bench.harness import chart, machine, native, referee, report
from bench.harness.contest import Row
from bench.harness.install import InstallError
from bench.harness.results import Entry, RowResult
from bench.harness.settings import Settings
from bench.rivals import ducc, ipp
from bench.suites import catalogue
from bench.wasm.rivals import pocketfft_directory


def _make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tools/dev bench", description=__doc__)
    add = parser.add_argument
    add(
        "filters",
        nargs="*",
        metavar="FILTER",
        help="a suite (fft, conv, conv-f32, elementwise, narrow, linalg, pipeline, chains, pairs, "
        "extra, extra-fft, extra-conv, extra-conv-f32, extra-chains), or a substring or regular "
        "expression of row names",
    )
    add("--fft", action="append", default=[], help="another FFT, such as 'r2c f64 8x[30,50]'")
    add("--layer", action="append", default=[], help="another layer: '1x8x8x64 c32 k4 s2 p1'")
    add("--isa", choices=["native", "avx2"], default="native", help="limit every contestant")
    add("--threads", type=int, default=1, help="threads for every contestant (default: 1)")
    add("--tune", action="store_true", help="pass --tune to qfft-compile")
    add("--quick", action="store_true", help="time briefly, and skip FFTW's long planning")
    add("--replan", action="store_true", help="replace FFTW's saved plans for the chosen rows")
    add("--out", type=Path, default=Path("build/bench"), help="default: build/bench")
    add("--list", action="store_true", help="print the chosen rows, and stop")
    add("--lint-flags", action="store_true", help="print the compiler flags for linting native/")
    return parser


def _describe_run(settings: Settings) -> str:
    facts = ["AVX-512" if machine.uses_avx512(settings) else "AVX2"]
    facts.append(f"{settings.threads} thread{'s' if settings.threads > 1 else ''}")
    facts += [flag for flag, on in (("--tune", settings.tune), ("--quick", settings.quick)) if on]
    return ", ".join(facts)


def _install(settings: Settings, rows: list[Row]) -> dict[str, str]:
    """Returns a description of the machine and of each rival."""
    machine.configure_process(settings)
    native.support(settings)
    context = {"CPU": machine.cpu_name(), "Run": _describe_run(settings)}
    for row in rows:
        context |= row.install(settings)
    return context


def _race(settings: Settings, rows: list[Row]) -> dict[str, list[RowResult]]:
    suites: dict[str, list[RowResult]] = {}
    for number, row in enumerate(rows, 1):
        print(f"\n[{number}/{len(rows)}] {row.suite}: {row.name}", flush=True)
        try:
            result = referee.hold_contest(settings, row)
        except ChildProcessError as error:
            result = RowResult(row.suite, row.name, Entry("qfft", mark=str(error)))
        print(report.describe_row(result), flush=True)
        suites.setdefault(row.suite, []).append(result)
    return suites


def _benchmark(settings: Settings, rows: list[Row]) -> int:
    context = _install(settings, rows)
    print("\n".join(f"{key}: {value}" for key, value in context.items()))
    suites = _race(settings, rows)
    report.write(settings.out, suites, context)
    print()
    for suite, results in suites.items():
        chart.draw(settings.out / f"{suite}.png", results, f"{context['CPU']}, {context['Run']}")
        print(f"{suite}: {report.describe_suite(results)}")
    print(f"Tables, charts and results.json are in {settings.out}")
    failures = [row.name for results in suites.values() for row in results if row.has_failed]
    if failures:
        print(f"error: qfft failed on {len(failures)} of {len(rows)} rows", file=sys.stderr)
    return 1 if failures else 0


def main() -> int:
    parser = _make_parser()
    options = parser.parse_intermixed_args()
    if options.lint_flags:
        headers = [f"-isystem{rival.include_directory()}" for rival in (ducc, ipp)]
        headers.append(f"-isystem{pocketfft_directory()}")
        print("-std=c++17 -march=haswell", *headers)
        return 0
    if options.threads < 1:
        parser.error(f"--threads must be at least 1, got {options.threads}")
    try:
        rows = catalogue.custom(options.fft, options.layer)
        if options.filters or not rows:
            rows = catalogue.select(options.filters) + rows
    except ValueError as error:
        parser.error(str(error))
    if options.list:
        print("\n".join(f"{row.suite}: {row.name}" for row in rows))
        return 0
    if not (machine.has("avx2") and machine.has("fma")):
        parser.error("the rivals need an x86-64 CPU with AVX2 and FMA")
    settings = Settings(
        limit_to_avx2=options.isa == "avx2",
        threads=options.threads,
        tune=options.tune,
        quick=options.quick,
        replan=options.replan,
        out=options.out,
    )
    return _benchmark(settings, rows)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except InstallError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
