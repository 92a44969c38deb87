option(REX64_WERROR "Treat warnings as errors" OFF)

function(rex64_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${REX64_WERROR}>:-Werror>)
endfunction()

# rex64_layer(NAME [SOURCES file...] [USES target...]) makes the current folder the static library rex64_NAME.
# Without SOURCES it holds every .cpp file below the folder.
function(rex64_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;USES")
  if(NOT layer_SOURCES)
    file(GLOB_RECURSE layer_SOURCES CONFIGURE_DEPENDS *.cpp)
  endif()
  if(NOT layer_SOURCES)
    set(layer_SOURCES ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
    file(CONFIGURE OUTPUT ${layer_SOURCES} CONTENT "")
  endif()
  add_library(rex64_${name} STATIC ${layer_SOURCES})
  target_include_directories(rex64_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(rex64_${name} PUBLIC ${layer_USES})
  rex64_warnings(rex64_${name})
endfunction()
