qfft_add_library(Pipelines
  Pipelines.cpp
  LINK QFFT::Backend QFFT::Layout)
