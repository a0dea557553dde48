"""Every row, and the filters that choose among them."""

import re

from bench.harness.contest import Row
from bench.suites import chains, conv, elementwise, fft, linalg, narrow, pairs, pipeline

_EXTRA = "extra"


def _all_rows() -> list[Row]:
    return [
        *(fft.row("fft", name) for name in fft.ROWS),
        *conv.rows("conv", conv.LAYERS),
        *elementwise.rows("elementwise"),
        *narrow.rows("narrow"),
        *linalg.rows("linalg"),
        *pipeline.rows("pipeline"),
        *chains.rows("chains", chains.ROWS),
        *pairs.rows("pairs"),
        *(fft.row(f"{_EXTRA}-fft", name) for name in fft.EXTRA_ROWS),
        *conv.rows(f"{_EXTRA}-conv", {text: text for text in conv.EXTRA_LAYERS}),
        *chains.rows(f"{_EXTRA}-chains", chains.EXTRA_ROWS),
    ]


def _matching(rows: list[Row], pattern: str) -> list[Row]:
    """The rows whose name holds `pattern` as text or, failing that, as a regular expression."""
    if literal := [row for row in rows if pattern.lower() in row.name.lower()]:
        return literal
    try:
        return [row for row in rows if re.search(pattern, row.name, re.IGNORECASE)]
    except re.error:
        return []


def select(filters: list[str]) -> list[Row]:
    """Suite names choose suites, and the other filters choose rows within them."""
    rows = _all_rows()
    extra = [row for row in rows if row.suite.startswith(_EXTRA)]
    suite_names = {_EXTRA, *(row.suite for row in rows)}
    patterns = [word for word in filters if word not in suite_names]
    if len(patterns) < len(filters):
        rows = [row for row in rows if row.suite in filters or (_EXTRA in filters and row in extra)]
        extra = []
    else:
        rows = [row for row in rows if row not in extra]
    if not patterns:
        return rows

    # `r2c 3000x400` means one row even without quotes.
    if len(patterns) > 1 and _matching(rows + extra, " ".join(patterns)):
        patterns = [" ".join(patterns)]
    chosen = set()
    for pattern in patterns:
        matches = _matching(rows, pattern) or _matching(extra, pattern)
        if not matches:
            raise ValueError(f"no row matches '{pattern}'; --list shows the rows")
        chosen.update(matches)
    return [row for row in rows + extra if row in chosen]


def custom(ffts: list[str], layers: list[str]) -> list[Row]:
    """Rows for shapes from the command line."""
    transforms = [fft.row("custom-fft", name) for name in ffts]
    return transforms + conv.rows("custom-conv", {text: text for text in layers})
