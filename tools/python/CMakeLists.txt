find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
set(QFFT_PYTHON ${Python_EXECUTABLE} PARENT_SCOPE)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

add_subdirectory(standalone)

# nanobind reports errors by exceptions.
add_compile_options(-fexceptions)
nanobind_add_module(_native NB_SUPPRESS_WARNINGS
  native/Compiler.cpp native/Interrupt.cpp native/Kernel.cpp native/Module.cpp native/Workspaces.cpp)
target_compile_options(_native PRIVATE -O2)
target_include_directories(_native PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(_native SYSTEM PRIVATE ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})
target_link_libraries(_native PRIVATE QFFTStandalone Python::NumPy)
# Another MLIR or LLVM in the process must not meet ours.
set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports)
file(CONFIGURE OUTPUT ${exports} CONTENT "{ global: PyInit__native; local: *; };")
target_link_options(_native PRIVATE LINKER:--version-script=${exports},--gc-sections,--as-needed)
# The cache of kernels tells builds apart by it.
target_link_options(_native PRIVATE LINKER:--build-id=sha1)
target_compile_definitions(_native PRIVATE QFFT_VERSION="${PROJECT_VERSION}")

install(TARGETS _native DESTINATION qfft COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY qfft DESTINATION . COMPONENT python EXCLUDE_FROM_ALL
  PATTERN __pycache__ EXCLUDE)

# The build tree holds the package too, with links to its sources.
set(package ${PROJECT_BINARY_DIR}/python/qfft)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/qfft qfft/*)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/qfft/${entry} ${package}/${entry} SYMBOLIC)
endforeach()

# Puts a file of the system's in the package's folder `support`.
function(qfft_bundle path name)
  if(NOT EXISTS ${path})
    message(FATAL_ERROR "The Python package needs ${path}; docs/install.md lists the packages")
  endif()
  file(REAL_PATH ${path} path)
  file(CREATE_LINK ${path} ${package}/support/${name} SYMBOLIC)
  install(FILES ${path} DESTINATION qfft/support RENAME ${name} COMPONENT python EXCLUDE_FROM_ALL)
endfunction()
file(MAKE_DIRECTORY ${package}/support)
qfft_bundle(${QFFT_OPENMP_DIR}/libomp.so libomp.so.5)
qfft_bundle(${QFFT_WASM_LIBC} wasm-libc.a)
qfft_bundle(${QFFT_WASM_BUILTINS} wasm-builtins.a)

# Apart, so that only reading audio loads FFmpeg.
add_library(QFFTDecoderModule MODULE)
target_link_libraries(QFFTDecoderModule PRIVATE QFFTDecoder)
set_target_properties(QFFTDecoderModule PROPERTIES
  PREFIX "" OUTPUT_NAME decoder LIBRARY_OUTPUT_DIRECTORY ${package}/support)
add_dependencies(_native QFFTDecoderModule)
install(TARGETS QFFTDecoderModule DESTINATION qfft/support COMPONENT python EXCLUDE_FROM_ALL)

if(QFFT_SANITIZE)
  set(preload "LD_PRELOAD='${QFFT_SANITIZER_RUNTIME}:libstdc++.so.6' ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 ")
endif()
function(qfft_add_command name module)
  set(command ${PROJECT_BINARY_DIR}/bin/${name})
  file(WRITE ${command} "#!/bin/sh
${preload}PYTHONPATH='${PROJECT_BINARY_DIR}/python' exec '${Python_EXECUTABLE}' -m ${module} \"$@\"
")
  file(CHMOD ${command} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
    WORLD_READ WORLD_EXECUTE)
endfunction()
qfft_add_command(qfft-onnx qfft.onnx)
qfft_add_command(qfft-stablehlo qfft._stablehlo_command)
