"""The benchmark: qfft against other libraries."""
