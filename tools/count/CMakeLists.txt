file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(rex64_count STATIC ${sources})
target_include_directories(rex64_count INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(rex64_count PUBLIC rex64::rex64
                      PRIVATE rex64_trace fmt::fmt-header-only nlohmann_json::nlohmann_json)
rex64_warnings(rex64_count)
