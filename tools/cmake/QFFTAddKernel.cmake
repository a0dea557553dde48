# qfft_add_kernel(NAME SOURCE [CPU name...] [TRIPLE triple] [THREADS count]
#                 [SYMBOL_PREFIX prefix] [OPTIONS flag...])
#
# Compiles the .mlir file SOURCE into the static library NAME. A target that
# links NAME can include "NAME.h".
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
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(${name} INTERFACE "${folder}")
  target_link_libraries(${name} INTERFACE m)
  if(arg_THREADS GREATER 1)
    find_library(QFFT_OPENMP_LIBRARY omp HINTS "${LLVM_LIBRARY_DIR}" REQUIRED)
    target_link_libraries(${name} INTERFACE "${QFFT_OPENMP_LIBRARY}")
  endif()
endfunction()
