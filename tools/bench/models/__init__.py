"""Real models, with and without qfft."""
