qfft_add_library(Transforms
  Checks/CheckSizes.cpp
  Checks/InferShapes.cpp
  Checks/ResolveSizes.cpp
  Checks/SnapshotBuffers.cpp
  Checks/Validate.cpp
  Fusion/Costs.cpp
  Fusion/FormKernels.cpp
  Fusion/Fuse.cpp
  Fusion/FuseQuantized.cpp
  Fusion/LowerForKernels.cpp
  Fusion/MoveViews.cpp
  Fusion/Remarks.cpp
  ModuleTarget.cpp
  Planning/Planning.cpp
  Tiling.cpp
  LINK QFFT::Lowerings)
