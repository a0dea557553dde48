qfft_add_library(Backend
  Aliases.cpp
  Bufferize.cpp
  CheckSupport.cpp
  Elementary.cpp
  EntryPoints.cpp
  EntrySizes.cpp
  ExpandComplex.cpp
  Expansions.cpp
  FinishLLVM.cpp
  LegalizeFloats.cpp
  Loops.cpp
  LowerChecks.cpp
  PackConstants.cpp
  Workspace.cpp
  LINK QFFT::Transforms)
