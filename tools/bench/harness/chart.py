"""Draws a suite's speed-ups, or the slowdowns of its pairs."""

import math
from pathlib import Path

from matplotlib.figure import Figure

from bench.harness.results import SLOWDOWN_LIMIT, RowResult, are_pairs, summarize

_WIN, _LOSS, _MUTED = "#2a6fb0", "#c8553d", "#666666"


def draw(path: Path, rows: list[RowResult], subtitle: str) -> None:
    """Bars grow from 1x on a logarithmic axis, so a loss looks as large as the same gain."""
    figure = Figure(figsize=(9, 1.4 + 0.28 * len(rows)), dpi=130, layout="constrained")
    axes = figure.subplots()
    for position, row in enumerate(rows):
        label, end, colour = "not scored", 0.0, _MUTED
        if row.ratio:
            rival = row.fastest_rival.name if row.fastest_rival else ""
            label, end = f"{row.ratio:.2f}x {rival}", math.log2(row.ratio)
            is_win = row.ratio <= SLOWDOWN_LIMIT if row.tuned else row.ratio >= 1
            axes.barh(position, end, height=0.68, color=_WIN if is_win else _LOSS)
            colour = "black"
        axes.annotate(
            label,
            (max(end, 0), position),
            xytext=(5, 0),
            textcoords="offset points",
            va="center",
            fontsize=8.5,
            color=colour,
        )

    ends = [math.log2(row.ratio) for row in rows if row.ratio]
    low, high = min([*ends, -0.2]) - 0.1, max([*ends, 1.0])
    high += 0.25 * (high - low)  # Room for the labels.
    ticks = range(math.ceil(low), math.floor(high) + 1)
    axes.set_xticks(ticks, [f"{2.0**tick:g}x" for tick in ticks])
    axes.set_yticks(range(len(rows)), [row.name for row in rows], fontsize=9)
    axes.set(xlim=(low, high), ylim=(len(rows) - 0.4, -0.6), axisbelow=True)
    axes.set_xlabel(
        "each neighbour's time over its tuned program's"
        if are_pairs(rows)
        else "qfft's speed-up over the fastest rival of each row"
    )
    axes.axvline(0, color="black", linewidth=0.8)
    axes.grid(axis="x", color="#e6e6e6")
    axes.tick_params(length=0)
    for spine in axes.spines.values():
        spine.set_visible(False)

    mean = summarize(rows).geometric_mean
    title = rows[0].suite + (f": geometric mean {mean:.2f}x" if mean else "")
    axes.set_title(title, loc="left", fontweight="bold", pad=22)
    axes.annotate(
        subtitle, (0, 1), (0, 7), "axes fraction", "offset points", fontsize=9, color=_MUTED
    )
    figure.savefig(path)
