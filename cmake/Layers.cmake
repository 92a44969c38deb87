option(REX64_WERROR "Treat warnings as errors" OFF)

# Nothing is compiled while an include points up the layers.
file(GLOB_RECURSE layered_files CONFIGURE_DEPENDS
  host/*pp emu/*pp loader/*pp syscalls/*pp api/*pp include/*pp tools/*pp)
add_custom_command(
  OUTPUT layers_checked
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_LIST_DIR}/CheckLayers.cmake
  COMMAND ${CMAKE_COMMAND} -E touch layers_checked
  DEPENDS ${layered_files} ${CMAKE_CURRENT_LIST_DIR}/CheckLayers.cmake
  COMMENT "Checking that includes point down the layers"
  VERBATIM)
add_custom_target(check_layers DEPENDS layers_checked)

function(rex64_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${REX64_WERROR}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC raises these two falsely, inside its own std::string and std::variant.
    target_compile_options(${target} PRIVATE -Wno-restrict -Wno-maybe-uninitialized)
  endif()
endfunction()

# rex64_layer(NAME [SOURCES file...] [USES target...]) makes the current folder the static library rex64_NAME.
# Without SOURCES it holds every .cpp file below the folder.
function(rex64_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;USES")
  if(NOT layer_SOURCES)
    file(GLOB_RECURSE layer_SOURCES CONFIGURE_DEPENDS *.cpp)
  endif()
  add_library(rex64_${name} STATIC ${layer_SOURCES})
  target_include_directories(rex64_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(rex64_${name} PUBLIC ${layer_USES})
  rex64_warnings(rex64_${name})
  add_dependencies(rex64_${name} check_layers)
endfunction()
