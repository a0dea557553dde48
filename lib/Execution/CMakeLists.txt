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
  Toolchain.cpp
  Tuner.cpp
  Wasm/Extrema.cpp
  Wasm/JavaScript.cpp
  Wasm/Offsets.cpp
  Wrappers.cpp
  LINK QFFT::Pipelines ${CMAKE_DL_LIBS})

# Each is needed only by the program that uses it, when that is compiled or run.
set(QFFT_OPENMP_DIR ${LLVM_LIBRARY_DIR} CACHE PATH "The folder of libomp.so")
set(QFFT_WASM_LD ${LLVM_TOOLS_BINARY_DIR}/wasm-ld CACHE FILEPATH "LLD's linker for WebAssembly")
set(QFFT_WASM_LIBC /usr/lib/wasm32-wasi/libc.a CACHE FILEPATH "wasi-libc's archive")
set(QFFT_WASM_BUILTINS
  ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/lib/wasi/libclang_rt.builtins-wasm32.a
  CACHE FILEPATH "compiler-rt's archive for wasm32")
foreach(path QFFT_OPENMP_DIR QFFT_WASM_LD QFFT_WASM_LIBC QFFT_WASM_BUILTINS)
  set_property(SOURCE Toolchain.cpp APPEND PROPERTY COMPILE_DEFINITIONS ${path}="${${path}}")
endforeach()

foreach(file loader.js loader.d.ts)
  file(READ Wasm/${file} text)
  file(CONFIGURE OUTPUT ${file}.inc CONTENT "R\"qfft(@text@)qfft\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Wasm/${file})
endforeach()
target_include_directories(QFFTExecution PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
