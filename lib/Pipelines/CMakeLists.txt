qfft_add_library(Pipelines
  Bufferize.cpp
  EntryPoints.cpp
  EntrySizes.cpp
  FinishLLVM.cpp
  LegalizeFloats.cpp
  PackConstants.cpp
  Pipelines.cpp
  Workspace.cpp
  LINK QFFT::Layout)
