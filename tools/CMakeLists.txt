find_package(PkgConfig REQUIRED)
pkg_check_modules(AUDIO REQUIRED IMPORTED_TARGET
  sndfile libavcodec libavformat libavutil libswresample>=4.5)

add_library(QFFTDriver STATIC common/Driver.cpp common/Outputs.cpp)
qfft_configure_target(QFFTDriver QFFT::Execution)
target_include_directories(QFFTDriver PUBLIC common)
target_compile_definitions(QFFTDriver PRIVATE QFFT_VERSION="${PROJECT_VERSION}")

function(qfft_add_tool name)
  add_executable(${name} ${name}/${name}.cpp ${ARGN})
  add_executable(QFFT::${name} ALIAS ${name})
  qfft_configure_target(${name} QFFTDriver)
  install(TARGETS ${name} EXPORT QFFTTargets DESTINATION bin)
endfunction()

qfft_add_tool(qfft-opt)
qfft_add_tool(qfft-compile)
qfft_add_tool(qfft-lsp-server)
qfft_add_tool(qfft-run qfft-run/Audio.cpp qfft-run/Decoder.cpp qfft-run/Npy.cpp qfft-run/NpyChunks.cpp qfft-run/Streaming.cpp)
target_link_libraries(qfft-run PRIVATE PkgConfig::AUDIO)

# A plugin must share the MLIR of the program that loads it.
if(TARGET MLIR)
  add_library(QFFTPlugin MODULE plugin/Plugin.cpp)
  qfft_configure_target(QFFTPlugin QFFT::Pipelines)
  target_compile_definitions(QFFTPlugin PRIVATE QFFT_VERSION="${PROJECT_VERSION}")
  set_target_properties(QFFTPlugin PROPERTIES PREFIX "")
  install(TARGETS QFFTPlugin DESTINATION lib)
endif()
