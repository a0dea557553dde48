qfft_add_library(Execution
  CodeGeneration.cpp
  Compiler.cpp
  CpuFeatures.cpp
  Header.cpp
  Jit.cpp
  Link.cpp
  PerfMap.cpp
  Progress.cpp
  Source.cpp
  StreamEntryPoints.cpp
  Symbols.cpp
  Tuner.cpp
  Wrappers.cpp
  LINK QFFT::Pipelines)

set(QFFT_OPENMP_DIR ${LLVM_LIBRARY_DIR} CACHE PATH "The folder of libomp.so")
target_compile_definitions(QFFTExecution PRIVATE QFFT_OPENMP_DIR="${QFFT_OPENMP_DIR}")
