# Sets `result` to the flags that make qfft-compile follow the toolchain of
# `language` in a cross build.
function(_qfft_get_cross_flags language result)
  set(triple "${CMAKE_${language}_COMPILER_TARGET}")
  if(NOT triple)
    separate_arguments(flags NATIVE_COMMAND
      "${CMAKE_${language}_COMPILER_ARG1} ${CMAKE_${language}_FLAGS}")
    execute_process(COMMAND "${CMAKE_${language}_COMPILER}" ${flags} -dumpmachine
      OUTPUT_VARIABLE triple OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  endif()
  set(flags "--triple=${triple}")
  # Within one architecture, the default would be the CPU of the build machine.
  if(triple MATCHES "^${CMAKE_HOST_SYSTEM_PROCESSOR}-")
    list(APPEND flags --cpu=generic)
  endif()
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

# qfft_add_kernel(NAME SOURCE [CPU name...] [TRIPLE triple] [THREADS count]
#                 [SYMBOL_PREFIX prefix] [OPTIONS flag...])
#
# Compiles SOURCE, a .mlir or .onnx file, into the static library NAME. A target
# that links NAME can include "NAME.h", which is installed as its public header.
function(qfft_add_kernel name source)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "TRIPLE;THREADS;SYMBOL_PREFIX" "CPU;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "qfft_add_kernel does not take: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  list(JOIN arg_CPU "," arg_CPU)
  foreach(option CPU TRIPLE THREADS SYMBOL_PREFIX)
    if(arg_${option})
      string(TOLOWER ${option} flag)
      string(REPLACE "_" "-" flag ${flag})
      list(APPEND arg_OPTIONS "--${flag}=${arg_${option}}")
    endif()
  endforeach()

  set(language C)
  if(NOT CMAKE_C_COMPILER_LOADED)
    set(language CXX)
  endif()
  if(CMAKE_CROSSCOMPILING AND NOT arg_OPTIONS MATCHES "(^|;)--?triple")
    # Of two flags with one name, the later counts.
    _qfft_get_cross_flags(${language} defaults)
    list(PREPEND arg_OPTIONS ${defaults})
  endif()

  get_filename_component(source "${source}" ABSOLUTE)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.qfft")
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(
    OUTPUT "${folder}/${name}.o" "${folder}/${name}.h"
    COMMAND QFFT::qfft-compile "${source}" -o "${folder}/${name}.o"
            --header "${folder}/${name}.h" ${arg_OPTIONS}
    DEPENDS "${source}" QFFT::qfft-compile
    COMMENT "Compiling the qfft kernel ${name}"
    VERBATIM)
  add_library(${name} STATIC "${folder}/${name}.o" "${folder}/${name}.h")
  set_target_properties(${name} PROPERTIES
    LINKER_LANGUAGE ${language} PUBLIC_HEADER "${folder}/${name}.h")
  set(installed include)
  if(CMAKE_INSTALL_INCLUDEDIR)
    set(installed "${CMAKE_INSTALL_INCLUDEDIR}")
  endif()
  target_include_directories(${name} INTERFACE
    "$<BUILD_INTERFACE:${folder}>" "$<INSTALL_INTERFACE:${installed}>")
  target_link_libraries(${name} INTERFACE m)
  if(arg_THREADS GREATER 1)
    find_library(QFFT_OPENMP_LIBRARY omp HINTS "${LLVM_LIBRARY_DIR}" REQUIRED)
    target_link_libraries(${name} INTERFACE "${QFFT_OPENMP_LIBRARY}")
  endif()
endfunction()
