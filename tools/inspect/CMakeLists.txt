add_library(rex64_inspect STATIC file_parts.cpp inspect.cpp part.cpp process_parts.cpp)
target_include_directories(rex64_inspect INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(rex64_inspect PUBLIC rex64::rex64 PRIVATE rex64_trace fmt::fmt-header-only)
target_compile_options(rex64_inspect PRIVATE $<$<CONFIG:Release>:-O1>) # None of this is hot.
rex64_warnings(rex64_inspect)
