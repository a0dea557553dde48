cmake_minimum_required(VERSION 3.20)
project(compiler LANGUAGES C CXX)

find_package(QFFT REQUIRED)
add_executable(compiler compiler.cpp)
target_link_libraries(compiler PRIVATE QFFT::Pipelines)
