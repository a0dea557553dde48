cmake_minimum_required(VERSION 3.20)
project(library LANGUAGES C)

find_package(QFFT REQUIRED)
qfft_add_kernel(filter ${EXAMPLES}/filter.mlir SYMBOL_PREFIX app_ OPTIONS --stream)
install(TARGETS filter EXPORT FilterConfig)
install(EXPORT FilterConfig DESTINATION lib/cmake/Filter)
