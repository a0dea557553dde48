cmake_minimum_required(VERSION 3.20)
project(qfft VERSION 0.1.0 LANGUAGES C CXX)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" QFFT_IS_TOP_LEVEL)
option(QFFT_BUILD_TESTS "Add the check-qfft target" ${QFFT_IS_TOP_LEVEL})
option(QFFT_BUILD_TOOLS "Build the tools and the plugin" ON)
option(QFFT_BUILD_PYTHON "Build the Python package" OFF)
option(QFFT_SANITIZE "Build with AddressSanitizer and UBSan; needs clang" OFF)
option(QFFT_PRECOMPILE_HEADERS "Parse MLIR's headers once" OFF)

if(QFFT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

if(NOT TARGET MLIRIR)
  find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22)
endif()
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "qfft needs MLIR 22, but found ${LLVM_PACKAGE_VERSION}")
endif()
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# A process must hold one copy of MLIR: the shared library if there is one, and
# otherwise all of the static ones.
add_library(QFFTUpstream INTERFACE)
target_include_directories(QFFTUpstream SYSTEM INTERFACE
  "$<BUILD_INTERFACE:${MLIR_INCLUDE_DIRS};${LLVM_INCLUDE_DIRS}>")
target_compile_features(QFFTUpstream INTERFACE cxx_std_17)
set_target_properties(QFFTUpstream PROPERTIES EXPORT_NAME Upstream)
install(TARGETS QFFTUpstream EXPORT QFFTTargets)
if(TARGET MLIR)
  target_link_libraries(QFFTUpstream INTERFACE MLIR LLVM)
else()
  get_property(mlir_libraries GLOBAL PROPERTY MLIR_ALL_LIBS)
  llvm_map_components_to_libnames(llvm_libraries
    OrcJIT Passes ${LLVM_TARGETS_TO_BUILD})
  target_link_libraries(QFFTUpstream INTERFACE ${mlir_libraries} ${llvm_libraries})
endif()
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(QFFTUpstream INTERFACE -fno-rtti)
endif()

# Folded constants must round as the generated code does, so nothing contracts.
add_compile_options(-Wall -Wno-deprecated-declarations -fno-exceptions -ffp-contract=off)

if(QFFT_SANITIZE)
  # The run time is shared, so that Python and mlir-opt can preload it.
  execute_process(
    COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
    OUTPUT_VARIABLE QFFT_SANITIZER_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE)
  cmake_path(GET QFFT_SANITIZER_RUNTIME PARENT_PATH runtime_folder)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -gline-tables-only)
  target_link_options(QFFTUpstream INTERFACE
    -fsanitize=address,undefined -shared-libsan LINKER:-rpath,${runtime_folder})
endif()

# Gives a target the project's headers and its dependencies.
function(qfft_configure_target name)
  target_link_libraries(${name} PUBLIC QFFTUpstream ${ARGN})
  target_include_directories(${name} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
  target_include_directories(${name} SYSTEM PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
  add_dependencies(${name} QFFTGeneratedHeaders)
  if(QFFT_PRECOMPILE_HEADERS)
    target_precompile_headers(${name} REUSE_FROM QFFTPrecompiled)
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
    target_compile_options(${name} PRIVATE -fPIC)
  endif()
endfunction()

function(qfft_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LINK")
  add_library(QFFT${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  add_library(QFFT::${name} ALIAS QFFT${name})
  qfft_configure_target(QFFT${name} ${arg_LINK})
  target_include_directories(QFFT${name} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  set_target_properties(QFFT${name} PROPERTIES EXPORT_NAME ${name})
  set_property(GLOBAL APPEND PROPERTY QFFT_LIBRARIES QFFT${name})
  install(TARGETS QFFT${name} EXPORT QFFTTargets DESTINATION lib)
endfunction()

add_subdirectory(include/qfft)
add_subdirectory(lib)
if(QFFT_BUILD_TOOLS OR QFFT_BUILD_PYTHON)
  add_subdirectory(tools)
endif()
if(QFFT_BUILD_TESTS AND QFFT_BUILD_TOOLS)
  add_subdirectory(test)
endif()
include(tools/cmake/QFFTAddKernel.cmake)
include(tools/cmake/Install.cmake)
