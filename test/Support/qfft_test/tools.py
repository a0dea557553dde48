"""Runs external programs."""

import subprocess

from .abi import Fault

_TIMEOUT_SECONDS = 600
_LONGEST_MESSAGE = 3000


def run_tool(*command, stdin=b""):
    """Returns the standard output, or raises a Fault that holds the standard error."""
    words = [str(word) for word in command]
    try:
        process = subprocess.run(words, input=stdin, capture_output=True, timeout=_TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        raise Fault(f"`{' '.join(words)}` timed out") from None
    if process.returncode != 0:
        message = process.stderr.decode(errors="replace")[:_LONGEST_MESSAGE]
        raise Fault(f"`{' '.join(words)}` ended with status {process.returncode}\n{message}")
    return process.stdout
