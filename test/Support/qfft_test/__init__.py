"""Support for tests that compile qfft programs, run them and compare them with NumPy oracles."""
