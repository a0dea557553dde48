qfft_add_library(IR
  Constant.cpp
  ConvolutionOps.cpp
  Dialect.cpp
  Folds.cpp
  FourierOps.cpp
  Index.cpp
  Ops.cpp
  QuantizationOps.cpp
  Rules.cpp
  SignalOps.cpp
  LINK QFFT::Support)
