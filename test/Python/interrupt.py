# RUN: %unittest
"""Ctrl-C does not wait for the compiler, and leaves the process in good order."""

import subprocess
import sys
import unittest

# The alarm comes after the parser is done, and minutes before the compiler would be.
SCRIPT = """
import signal, sys
import numpy as np
import qfft

def transform(n):
    t = f"tensor<{n}xcomplex<f32>>"
    return f"func.func @f{n}(%x: {t}) -> {t} {{ %y = qfft.fft %x : ({t}) -> {t} return %y : {t} }}"

endless = "\\n".join(map(transform, range(1000, 3000)))
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.alarm(1)
try:
    qfft.compile(endless, entry="f1000")
except KeyboardInterrupt:
    print(qfft.compile(transform(2))(np.complex64([1, 2])).real.tolist())
    sys.exit(7)
"""


class Interrupt(unittest.TestCase):
    def test_compiling_goes_on_and_exit_is_clean(self):
        child = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, timeout=120)
        self.assertEqual((child.returncode, child.stdout, child.stderr), (7, b"[3.0, -1.0]\n", b""))


unittest.main()
