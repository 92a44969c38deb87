cmake_minimum_required(VERSION 3.25)
project(rex64 VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

add_subdirectory(host)
add_subdirectory(emu)
add_subdirectory(loader)
add_subdirectory(syscalls)

enable_testing()
include(cmake/Guests.cmake)
include(cmake/Tests.cmake)
add_subdirectory(tests)
