# The engine builds on every host, so that its tests need no browser.
file(GLOB sources CONFIGURE_DEPENDS engine/*.cpp)
add_library(rex64_playground OBJECT EXCLUDE_FROM_ALL ${sources})
target_include_directories(rex64_playground INTERFACE engine)
target_link_libraries(rex64_playground PUBLIC rex64_trace nlohmann_json::nlohmann_json PRIVATE fmt::fmt-header-only)
rex64_warnings(rex64_playground)
if(NOT EMSCRIPTEN)
  target_compile_options(rex64_playground PRIVATE -O0)
  return()
endif()

add_executable(rex64_engine)
set_target_properties(rex64_engine PROPERTIES OUTPUT_NAME engine SUFFIX .mjs RUNTIME_OUTPUT_DIRECTORY .)
target_link_libraries(rex64_engine PRIVATE rex64_playground rex64_browser)
target_link_options(rex64_engine PRIVATE --no-entry LINKER:--strip-all -sENVIRONMENT=worker -sEXPORT_ES6 -sFILESYSTEM=0
  -sDYNAMIC_EXECUTION=0 -sEXPORTED_RUNTIME_METHODS=ccall,HEAPU8
  -sEXPORTED_FUNCTIONS=_malloc,_free,_session_new,_session_handle,_session_output,_session_output_size)

find_program(REX64_BUSYBOX busybox REQUIRED)
file(GLOB page_files CONFIGURE_DEPENDS page/* site/* package-lock.json ${PROJECT_SOURCE_DIR}/programs/*)
set(site ${PROJECT_BINARY_DIR}/playground)
add_custom_command(
  OUTPUT ${site}/index.html
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/npm run --silent build -- --site ${site} --engine $<TARGET_FILE:rex64_engine>
          --programs ${PROJECT_BINARY_DIR}/programs --busybox ${REX64_BUSYBOX} --compiler ${REX64_GUEST_CC}
  DEPENDS rex64_engine programs ${page_files}
  COMMENT "Building the playground's site"
  VERBATIM)
add_custom_target(playground ALL DEPENDS ${site}/index.html)

enable_testing()
rex64_guest(playground_guests lessons SOURCES ${PROJECT_SOURCE_DIR}/tests/playground/lessons.c FLAGS -O0 -g -static -pthread)
add_test(NAME playground.page COMMAND ${PROJECT_SOURCE_DIR}/scripts/npm test)
set_tests_properties(playground.page PROPERTIES ENVIRONMENT REX64_BUILD=${PROJECT_BINARY_DIR})
