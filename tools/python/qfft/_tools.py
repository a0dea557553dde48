"""qfft-opt, qfft-compile and qfft-run, which share the extension module's copy of the compiler."""

import os
import signal
import sys
from functools import partial
from typing import NoReturn

from qfft import _native


def _become(name: str) -> NoReturn:
    # Python has changed how these end a process.
    for number in signal.SIGINT, signal.SIGPIPE:
        signal.signal(number, signal.SIG_DFL)
    _native.become_tool(name, [os.fsencode(word) for word in sys.argv])


opt = partial(_become, "qfft-opt")
compile = partial(_become, "qfft-compile")
run = partial(_become, "qfft-run")
