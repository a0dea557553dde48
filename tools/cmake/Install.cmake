# The relocatable package, and its .deb and tarball.

include(CMakePackageConfigHelpers)
set(package_dir lib/cmake/qfft)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION include
  FILES_MATCHING PATTERN "*.h" PATTERN "*.td")
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/ DESTINATION include
  FILES_MATCHING PATTERN "*.h.inc" PATTERN CMakeFiles EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/README.md
  DESTINATION share/doc/qfft)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/qfft)

install(EXPORT QFFTTargets NAMESPACE QFFT:: DESTINATION ${package_dir})
configure_file(${CMAKE_CURRENT_LIST_DIR}/QFFTConfig.cmake.in QFFTConfig.cmake @ONLY)
write_basic_package_version_file(QFFTConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/QFFTConfig.cmake
  ${PROJECT_BINARY_DIR}/QFFTConfigVersion.cmake
  ${CMAKE_CURRENT_LIST_DIR}/QFFTAddKernel.cmake
  DESTINATION ${package_dir})

if(QFFT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_CONTACT "The qfft maintainers")
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY
    "MLIR dialect and CPU compiler for quantization, transposed convolution and FFTs")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libmlir-22, libllvm22, libsndfile1, libavformat59, libavcodec59, libswresample4")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "gcc, libmlir-22-dev, mlir-22-tools, llvm-22-dev, libomp-22-dev")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "lld-22, wasi-libc, libclang-rt-22-dev-wasm32")
  include(CPack)
endif()
