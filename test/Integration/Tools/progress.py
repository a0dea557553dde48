# RUN: %python %s %examples/spectrogram.mlir %t.o
"""A compile that has run for some seconds says so on a terminal, and then clears the line."""

import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

reader, terminal = pty.openpty()
command = ["qfft-compile", sys.argv[1], "-o", sys.argv[2], "--mlir-disable-threading"]
process = subprocess.Popen([*command, "--cpu", "generic,host"], stderr=terminal)
os.close(terminal)
# The second thread is the one that shows the progress. Pauses make the compile long on any machine.
while process.poll() is None and len(list(Path(f"/proc/{process.pid}/task").iterdir())) < 2:
    pass
process.send_signal(signal.SIGSTOP)
time.sleep(2.3)
process.send_signal(signal.SIGCONT)
assert process.wait() == 0
shown = os.read(reader, 4096)
assert b"qfft: compiling for " in shown and shown.endswith(b"\r\033[K"), shown
