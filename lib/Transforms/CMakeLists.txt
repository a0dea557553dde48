qfft_add_library(Transforms
  Checks/CheckSizes.cpp
  Checks/InferShapes.cpp
  Checks/ResolveSizes.cpp
  Checks/Validate.cpp
  Fusion/Fuse.cpp
  Fusion/FuseQuantized.cpp
  Fusion/MoveViews.cpp
  ModuleTarget.cpp
  Planning/Planning.cpp
  Tiling.cpp
  LINK QFFT::Lowerings)
