file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(rex64_debug STATIC ${sources})
target_include_directories(rex64_debug INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(rex64_debug PUBLIC rex64::rex64 PRIVATE rex64_inspect rex64_trace fmt::fmt-header-only)
target_compile_options(rex64_debug PRIVATE $<$<CONFIG:Release>:-O1>) # The time goes in the machine and the debugger.
rex64_warnings(rex64_debug)
