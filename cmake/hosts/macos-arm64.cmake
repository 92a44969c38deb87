# macOS 13 or later on Apple's processors. Earlier ones have no mkfifoat.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_INSTALL_NAME_TOOL true)
set(zig_target aarch64-macos.13.0)
include(${CMAKE_CURRENT_LIST_DIR}/parts/zig.cmake)
