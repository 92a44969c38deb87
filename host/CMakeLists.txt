rex64_layer(host USES tl::expected)

option(REX64_PORTABLE_HOST "Use only POSIX on Linux too, as on macOS and FreeBSD" OFF)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT REX64_PORTABLE_HOST)
  target_compile_definitions(rex64_host PRIVATE REX64_LINUX_HOST)
endif()
