find_package(PkgConfig REQUIRED)
pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET sndfile)
pkg_check_modules(FFMPEG REQUIRED IMPORTED_TARGET
  libavcodec libavformat libavutil libswresample>=4.5)

add_library(QFFTDriver STATIC
  common/Driver.cpp
  common/Outputs.cpp
  qfft-compile/qfft-compile.cpp
  qfft-opt/qfft-opt.cpp
  qfft-run/Audio.cpp
  qfft-run/Npy.cpp
  qfft-run/NpyChunks.cpp
  qfft-run/Streaming.cpp
  qfft-run/qfft-run.cpp)
qfft_configure_target(QFFTDriver QFFT::Execution)
target_include_directories(QFFTDriver PUBLIC common)
target_include_directories(QFFTDriver SYSTEM PRIVATE ${SNDFILE_INCLUDE_DIRS})
target_compile_definitions(QFFTDriver PRIVATE QFFT_VERSION="${PROJECT_VERSION}")

add_library(QFFTDecoder OBJECT qfft-run/Decoder.cpp)
target_link_libraries(QFFTDecoder PUBLIC PkgConfig::FFMPEG)

if(QFFT_BUILD_PYTHON)
  add_subdirectory(python)
  set(QFFT_PYTHON ${QFFT_PYTHON} PARENT_SCOPE)
endif()
if(NOT QFFT_BUILD_TOOLS)
  return()
endif()

function(qfft_add_tool name source)
  add_executable(${name} ${source})
  add_executable(QFFT::${name} ALIAS ${name})
  qfft_configure_target(${name} QFFTDriver)
  install(TARGETS ${name} EXPORT QFFTTargets DESTINATION bin)
endfunction()

foreach(tool compile opt run)
  qfft_add_tool(qfft-${tool} common/Main.cpp)
  target_compile_definitions(qfft-${tool} PRIVATE QFFT_MAIN=${tool}Main)
endforeach()
target_link_libraries(qfft-run PRIVATE QFFTDecoder PkgConfig::SNDFILE)
qfft_add_tool(qfft-lsp-server qfft-lsp-server/qfft-lsp-server.cpp)

# A plugin must share the MLIR of the program that loads it.
if(TARGET MLIR)
  add_library(QFFTPlugin MODULE plugin/Plugin.cpp)
  qfft_configure_target(QFFTPlugin QFFT::Pipelines)
  target_compile_definitions(QFFTPlugin PRIVATE QFFT_VERSION="${PROJECT_VERSION}")
  set_target_properties(QFFTPlugin PROPERTIES PREFIX "")
  install(TARGETS QFFTPlugin DESTINATION lib)
endif()
