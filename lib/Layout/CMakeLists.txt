qfft_add_library(Layout
  InferLayout.cpp
  Models.cpp
  LINK QFFT::Conversion)
