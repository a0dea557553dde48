"""One module for each library that qfft races against."""
