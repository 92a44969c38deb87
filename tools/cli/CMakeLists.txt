add_executable(rex64 command_line.cpp main.cpp status_file.cpp)
target_link_libraries(rex64 PRIVATE rex64::rex64 CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
rex64_warnings(rex64)
# None of this is hot, and its libraries are all templates: optimising less halves the time to build it.
target_compile_options(rex64 PRIVATE $<$<CONFIG:Release>:-O1>)
