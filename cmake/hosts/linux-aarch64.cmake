# Linux on 64-bit ARM. Clang makes the faster interpreter, and finds the libraries and linker of GCC's cross compiler.
set(CMAKE_SYSTEM_PROCESSOR aarch64)
include(${CMAKE_CURRENT_LIST_DIR}/parts/linux.cmake)

include(${CMAKE_CURRENT_LIST_DIR}/../FindFastClang.cmake)
if(clang_cxx)
  set(CMAKE_C_COMPILER ${clang_c})
  set(CMAKE_CXX_COMPILER ${clang_cxx})
  set(CMAKE_C_COMPILER_TARGET ${triple})
  set(CMAKE_CXX_COMPILER_TARGET ${triple})
endif()
