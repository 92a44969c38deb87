# libFuzzer comes with Clang. Any Clang build can make the fuzzers; the sanitizer build also runs them, briefly.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  return()
endif()

# The files that match PATTERN are compiled again with coverage, and take the place of the library's.
function(add_fuzzer name pattern)
  file(GLOB watched CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${pattern})
  add_library(${name}_covered OBJECT EXCLUDE_FROM_ALL ${watched})
  set_target_properties(${name}_covered PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # Or lint would check them twice.
  target_compile_options(${name}_covered PUBLIC -fsanitize=fuzzer)
  target_link_libraries(${name}_covered PUBLIC rex64_loader -fsanitize=fuzzer)
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
  target_link_libraries(${name}_fuzzer PRIVATE ${name}_covered)
  rex64_warnings(${name}_fuzzer)
  if(REX64_SANITIZE)
    add_test(NAME fuzz.${name} COMMAND ${name}_fuzzer -seed=1 -verbosity=0 ${ARGN})
  else()
    set_target_properties(${name}_fuzzer PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

set(crash ${PROJECT_BINARY_DIR}/tests/symbols/crash)
set(programs ${PROJECT_BINARY_DIR}/programs)
add_fuzzer(loader loader/*.cpp -runs=20000 -max_len=20000
           -seed_inputs=${programs}/hello_without_libc,${programs}/lazy_binding)
add_dependencies(loader_fuzzer programs)
add_fuzzer(decoder emu/decode/*.cpp -runs=10000 -max_len=64 -len_control=0)
add_fuzzer(symbols api/debug_info/*.cpp -runs=10000 -max_len=30000
           -seed_inputs=${programs}/hello_without_libc,${programs}/lazy_binding,${crash}_packed,${crash}.o)
target_include_directories(symbols_covered PUBLIC ${PROJECT_SOURCE_DIR}/include)
add_dependencies(symbols_fuzzer programs crash_guests)
add_fuzzer(report tools/*/report*.cpp -runs=20000 -max_len=4000
           -seed_inputs=${PROJECT_SOURCE_DIR}/tests/count/version-1.json)
target_link_libraries(report_covered PUBLIC rex64_compare fmt::fmt-header-only nlohmann_json::nlohmann_json)
add_fuzzer(packets tools/debug/*.cpp -runs=400 -max_len=2000 -seed_inputs=${CMAKE_CURRENT_SOURCE_DIR}/packets.txt)
target_link_libraries(packets_covered PUBLIC rex64_debug rex64_inspect rex64_trace)
target_compile_definitions(packets_fuzzer PRIVATE REX64_GUEST="${programs}/hello_without_libc")
add_dependencies(packets_fuzzer programs)
