cmake_minimum_required(VERSION 3.20)
project(library-user LANGUAGES C)

find_package(Filter REQUIRED)
find_package(Threads REQUIRED)
add_executable(stream ${EXAMPLES}/stream.c)
target_link_libraries(stream PRIVATE filter Threads::Threads)
