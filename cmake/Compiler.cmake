# Defaults that have to be chosen before project(): an optimised build, by the compiler with the fastest interpreter.
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  return()
endif()

set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo or Debug")
set(CMAKE_CXX_FLAGS_RELEASE -O2 CACHE STRING "Flags for release builds, which keep their assertions")

if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX} AND NOT CMAKE_TOOLCHAIN_FILE)
  include(${CMAKE_CURRENT_LIST_DIR}/FindFastClang.cmake)
  if(clang_cxx)
    set(CMAKE_CXX_COMPILER ${clang_cxx} CACHE FILEPATH "C++ compiler")
    set(CMAKE_C_COMPILER ${clang_c} CACHE FILEPATH "C compiler")
  endif()
endif()
