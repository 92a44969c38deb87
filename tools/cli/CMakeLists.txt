add_executable(rex64 command_line.cpp compare_command.cpp count_options.cpp main.cpp status_file.cpp)
target_link_libraries(rex64 PRIVATE rex64::rex64 CLI11::CLI11 fmt::fmt-header-only nlohmann_json::nlohmann_json)
target_link_libraries(rex64 PRIVATE rex64_compare rex64_count rex64_debug rex64_inspect rex64_trace rex64_program)
rex64_warnings(rex64)
# None of this is hot, and its libraries are all templates: optimising less halves the time to build it.
target_compile_options(rex64 PRIVATE $<$<CONFIG:Release>:-O1>)

# Loading the shared C++ library would take about as long as running a small guest.
if(NOT REX64_SANITIZE)
  include(CheckLinkerFlag)
  check_linker_flag(CXX "-static-libstdc++;-static-libgcc" REX64_CAN_LINK_RUNTIME_STATICALLY)
  if(REX64_CAN_LINK_RUNTIME_STATICALLY)
    target_link_options(rex64 PRIVATE -static-libstdc++ -static-libgcc)
  endif()
endif()

# At a fixed address, the interpreter's tables of handlers need no relocating: that was 0.2 ms of every run.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(rex64 PRIVATE -no-pie LINKER:--as-needed,--gc-sections)
endif()
