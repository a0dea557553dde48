qfft_add_library(Builders
  Expr.cpp
  Generics.cpp
  LayoutChanges.cpp
  NarrowFloats.cpp
  Rewriting.cpp
  LINK QFFT::IR)
