"""Prints results, and writes them as JSON and Markdown."""

import json
from dataclasses import asdict
from pathlib import Path

from bench.harness.results import SLOWDOWN_LIMIT, Entry, RowResult, are_pairs, summarize

_NOTHING = "-"


def format_duration(seconds: float | None) -> str:
    if seconds is None:
        return _NOTHING
    for unit, size in (("ns", 1e-9), ("µs", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * size:
            return f"{seconds / size:#.3g}".rstrip(".") + f" {unit}"
    return f"{seconds:.2f} s"


def _size(count: int | None) -> str:
    if count is None:
        return _NOTHING
    if count < 1 << 10:
        return f"{count} B"
    return f"{count / (1 << 10):.1f} KiB" if count < 1 << 20 else f"{count / (1 << 20):.1f} MiB"


def _ratio(value: float | None) -> str:
    return _NOTHING if value is None else f"{value:.2f}x"


def _share(value: float | None) -> str:
    return _NOTHING if value is None else f"{value:.0%}"


def _error(entry: Entry | None) -> str:
    if entry is None or entry.error is None:
        return _NOTHING
    return f"{entry.error:.1e}" if entry.error else "0"


def _time(entry: Entry | None) -> str:
    """A time that is not scored stands in parentheses, with the reason."""
    if entry is None:
        return _NOTHING
    if not entry.mark:
        return format_duration(entry.seconds)
    return (
        f"({format_duration(entry.seconds)}, {entry.mark})" if entry.seconds else f"({entry.mark})"
    )


def _rival(row: RowResult, name: str) -> Entry | None:
    return next((rival for rival in row.rivals if rival.name == name), None)


def describe_row(row: RowResult) -> str:
    lines = []
    for entry in [row.qfft, *filter(None, [row.tuned]), *row.rivals]:
        facts = [f"error {_error(entry):<7}"] if entry.error is not None else []
        facts += [f"{_share(share):>4} of peak"] if (share := row.peak_share(entry)) else []
        facts += [entry.detail] if entry.detail else []
        label = "not scored" if entry in row.rivals else "ERROR"
        facts += [f"{label}: {entry.mark}"] if entry.mark else []
        lines.append(f"{entry.name:<15}{format_duration(entry.seconds):>9}  {'  '.join(facts)}")
    if row.copy_seconds is not None:
        lines.append(f"{'copy':<15}{format_duration(row.copy_seconds):>9}")
    facts = []
    if row.speedup and row.fastest_rival:
        facts.append(f"{_ratio(row.speedup)} over {row.fastest_rival.name}")
    if row.compile_seconds is not None:
        if row.slowdown:
            facts.append(f"{_ratio(row.slowdown)} the tuned program's time")
        if serial := row.qfft_one_thread:
            facts.append(f"{_ratio(row.thread_gain)} over one thread: {_time(serial)}")
            facts.append(f"the control loop gains {_ratio(row.control_gain)}")
        facts.append(f"compiled in {row.compile_seconds:.2f} s")
        facts.append(f"workspace {_size(row.workspace_bytes)}, tables {_size(row.table_bytes)}")
    if facts:
        lines.append("=> " + ", ".join(facts))
    return "\n".join(f"    {line}".rstrip() for line in lines)


def describe_suite(rows: list[RowResult]) -> str:
    summary = summarize(rows)
    coverage = f"{summary.scored_rows} of {summary.rows} rows scored"
    if summary.geometric_mean is None:
        return coverage
    if are_pairs(rows):
        cliffs = sum((row.slowdown or 0) > SLOWDOWN_LIMIT for row in rows)
        coverage += f", {cliffs} over {SLOWDOWN_LIMIT}x"
    worst = f"worst row {_ratio(summary.worst_ratio)} ({summary.worst_row})"
    return f"geometric mean {_ratio(summary.geometric_mean)}, {worst}; {coverage}"


def _columns(row: RowResult, rival_names: list[str]) -> dict[str, str]:
    return {
        "Row": f"`{row.name}`",
        "qfft": _time(row.qfft),
        **{name: _time(_rival(row, name)) for name in rival_names},
        "Tuned": _time(row.tuned),
        "Slowdown": _ratio(row.slowdown),
        "Speed-up": _ratio(row.speedup),
        "Over one thread": _ratio(row.thread_gain),
        "Control loop": _ratio(row.control_gain),
        "Share of peak": _share(row.peak_share(row.qfft)),
        "Copy": format_duration(row.copy_seconds),
        "Error": _error(row.qfft),
        "FFTW's error": _error(_rival(row, "FFTW")),
        "Compile": format_duration(row.compile_seconds),
        "Workspace": _size(row.workspace_bytes),
        "Tables": _size(row.table_bytes),
    }


def _markdown(rows: list[RowResult], context: dict[str, str]) -> str:
    rival_names = list(dict.fromkeys(rival.name for row in rows for rival in row.rivals))
    cells = [_columns(row, rival_names) for row in rows]
    titles = [title for title in cells[0] if any(row[title] != _NOTHING for row in cells)]
    table = [titles, ["---", *["---:"] * (len(titles) - 1)]]
    table += [[row[title].replace("|", "/") for title in titles] for row in cells]
    lines = [f"| {' | '.join(line)} |" for line in table]
    measure = "Time over the tuned program's" if are_pairs(rows) else "Against the fastest rival"
    lines += ["", f"{measure}: {describe_suite(rows)}.", ""]
    relevant = ["CPU", "Run", *rival_names, *(["Peak"] if rows[0].peak_seconds else [])]
    lines += [f"- {key}: {context[key]}" for key in relevant if key in context]
    return "\n".join(lines) + "\n"


def write(out: Path, suites: dict[str, list[RowResult]], context: dict[str, str]) -> None:
    out.mkdir(parents=True, exist_ok=True)
    record = {}
    for suite, rows in suites.items():
        (out / f"{suite}.md").write_text(_markdown(rows, context))
        record[suite] = {
            "summary": asdict(summarize(rows)),
            "rows": [
                asdict(row)
                | {
                    "speedup": row.speedup,
                    "slowdown": row.slowdown,
                    "thread_gain": row.thread_gain,
                    "peak_share": row.peak_share(row.qfft),
                }
                for row in rows
            ],
        }
    text = json.dumps({"context": context, "suites": record}, indent=1)
    (out / "results.json").write_text(text + "\n")
