add_library(rex64_compare STATIC comparison.cpp report_file.cpp tables.cpp)
target_include_directories(rex64_compare INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(rex64_compare PUBLIC rex64_count PRIVATE rex64_trace fmt::fmt-header-only)
target_compile_options(rex64_compare PRIVATE $<$<CONFIG:Release>:-O1>) # None of this is hot.
rex64_warnings(rex64_compare)
