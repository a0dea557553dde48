qfft_add_library(Transforms
  CheckSizes.cpp
  Decompose.cpp
  Expr.cpp
  Fuse.cpp
  FuseQuantized.cpp
  InferShapes.cpp
  Layouts.cpp
  ModuleTarget.cpp
  MoveViews.cpp
  Planning.cpp
  Rescale.cpp
  ResolveSizes.cpp
  Tensors.cpp
  Tiling.cpp
  Validate.cpp
  LINK QFFT::IR)
