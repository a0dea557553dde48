cmake_minimum_required(VERSION 3.20)
project(application LANGUAGES C)

find_package(QFFT REQUIRED)
find_package(Threads REQUIRED)
qfft_add_kernel(filter ${EXAMPLES}/filter.mlir SYMBOL_PREFIX app_ OPTIONS --stream)
add_executable(stream ${EXAMPLES}/stream.c)
target_link_libraries(stream PRIVATE filter Threads::Threads)
