cmake_minimum_required(VERSION 3.20)
project(application LANGUAGES C)

find_package(QFFT REQUIRED)
find_package(Threads REQUIRED)
qfft_add_kernel(filter ${EXAMPLES}/stream-filter.mlir SYMBOL_PREFIX app_)
add_executable(stream stream.c)
target_link_libraries(stream PRIVATE filter Threads::Threads)
