find_package(PkgConfig REQUIRED)
pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET sndfile)

add_library(QFFTDriver STATIC common/Driver.cpp)
qfft_configure_target(QFFTDriver QFFT::Execution)
target_include_directories(QFFTDriver PUBLIC common)

function(qfft_add_tool name)
  add_executable(${name} ${name}/${name}.cpp ${ARGN})
  qfft_configure_target(${name} QFFTDriver)
endfunction()

qfft_add_tool(qfft-opt)
qfft_add_tool(qfft-compile)
qfft_add_tool(qfft-run qfft-run/Audio.cpp qfft-run/Npy.cpp)
target_link_libraries(qfft-run PRIVATE PkgConfig::SNDFILE)
