# The Python package must be tested with the interpreter that it is built for.
if(QFFT_BUILD_PYTHON)
  set(Python3_EXECUTABLE ${QFFT_PYTHON})
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(GTest REQUIRED)

add_executable(qfft-unit-tests
  Unit/ButterflyTest.cpp
  Unit/ConvolutionPlanTest.cpp
  Unit/FftPlanTest.cpp
  Unit/NumbersTest.cpp
  Unit/TargetTest.cpp)
qfft_configure_target(qfft-unit-tests QFFT::Support GTest::gtest_main)
target_include_directories(qfft-unit-tests PRIVATE ${PROJECT_SOURCE_DIR}/lib)
set_target_properties(qfft-unit-tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/Unit)

# The parsers are compiled again, with libFuzzer's coverage.
function(qfft_add_fuzzer name)
  add_executable(${name} ${ARGN})
  qfft_configure_target(${name} QFFT::Execution)
  target_include_directories(${name} PRIVATE
    ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR}/tools/qfft-run)
  set_target_properties(${name} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
  target_compile_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endfunction()
if(QFFT_SANITIZE)
  qfft_add_fuzzer(qfft-fuzz-npy Fuzz/NpyFuzzer.cpp ../tools/qfft-run/Npy.cpp)
  qfft_add_fuzzer(qfft-fuzz-text Fuzz/TextFuzzer.cpp
    ../lib/Support/Panels/ConvolutionPlan.cpp ../lib/Support/Fft/FftPlan.cpp
    ../lib/Support/Layout.cpp)
else()
  # Never built, but listed for clang-tidy.
  add_library(QFFTFuzzers OBJECT EXCLUDE_FROM_ALL Fuzz/NpyFuzzer.cpp Fuzz/TextFuzzer.cpp)
  qfft_configure_target(QFFTFuzzers)
  target_include_directories(QFFTFuzzers PRIVATE ${PROJECT_SOURCE_DIR}/tools/qfft-run)
endif()

find_program(QFFT_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
set(QFFT_TEST_DATA "" CACHE PATH "A folder that holds cmsis-nn and fastenhancer")
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(Unit/lit.site.cfg.py.in Unit/lit.site.cfg.py @ONLY)

add_custom_target(check-qfft
  COMMAND ${QFFT_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS QFFTCAPI qfft-compile qfft-lsp-server qfft-opt qfft-run qfft-unit-tests
  USES_TERMINAL)
foreach(optional QFFTPlugin _native qfft-fuzz-npy qfft-fuzz-text)
  if(TARGET ${optional})
    add_dependencies(check-qfft ${optional})
  endif()
endforeach()
