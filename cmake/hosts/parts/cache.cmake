# Sets `cache` to the folder that scripts/fetch fills.
set(cache $ENV{REX64_CACHE})
if(NOT cache)
  cmake_path(SET cache NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../../.cache)
endif()
