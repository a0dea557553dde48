# QFFTStandalone: the whole compiler and its tools, with private copies of MLIR, LLVM and LLD.
#
# It has the objects of the libraries that link the host's MLIR. The sources here come first, and
# so replace the members of any archive that define the same functions.

# LLVM and LLD initialize every back end that LLVM was built with, and refer to Polly.
set(unused ${LLVM_TARGETS_TO_BUILD})
list(REMOVE_ITEM unused AArch64 WebAssembly X86)
set(stubs "void _Z18getPollyPluginInfov(void) { __builtin_trap(); }\n")
foreach(backend IN LISTS unused)
  foreach(part TargetInfo Target TargetMC AsmPrinter AsmParser)
    string(APPEND stubs "void LLVMInitialize${backend}${part}(void) {}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT Unused.c CONTENT "${stubs}")
add_library(QFFTUnused OBJECT ${CMAKE_CURRENT_BINARY_DIR}/Unused.c)

add_library(QFFTSubstitutes OBJECT Bundled.cpp Tools.cpp Upstream.cpp)
qfft_configure_target(QFFTSubstitutes)
target_include_directories(QFFTSubstitutes PRIVATE
  ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR}/tools)

# MLIR's targets would bring the shared LLVM, so the archives go by their files.
find_library(QFFT_LLD_WASM liblldWasm.a HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
find_library(QFFT_LLD_COMMON liblldCommon.a HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
file(GLOB upstream ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
get_property(libraries GLOBAL PROPERTY QFFT_LIBRARIES)
list(APPEND libraries QFFTDriver)
list(TRANSFORM libraries REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE ours)

add_library(QFFTStandalone INTERFACE)
add_dependencies(QFFTStandalone ${libraries})
target_sources(QFFTStandalone INTERFACE
  $<TARGET_OBJECTS:QFFTSubstitutes> $<TARGET_OBJECTS:QFFTUnused>)
target_link_libraries(QFFTStandalone INTERFACE
  -Wl,--start-group ${ours} ${QFFT_LLD_WASM} ${QFFT_LLD_COMMON} ${upstream} -Wl,--end-group
  PkgConfig::SNDFILE ${CMAKE_DL_LIBS}
  $<TARGET_NAME_IF_EXISTS:ZLIB::ZLIB> $<TARGET_NAME_IF_EXISTS:zstd::libzstd_shared>)
target_link_options(QFFTStandalone INTERFACE $<TARGET_PROPERTY:QFFTUpstream,INTERFACE_LINK_OPTIONS>)
