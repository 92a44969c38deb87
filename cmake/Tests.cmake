# Tests that only run the rex64 command have the label `command`; scripts/cross repeats them on other hosts' builds.
include(GoogleTest)

# rex64_test(NAME [SOURCES file...] [USES target...]) makes the GoogleTest program NAME_test and gives its cases to ctest.
# Without SOURCES it holds the folder's .cpp files. REX64_GUESTS is the folder where rex64_guest() puts its programs.
function(rex64_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;USES")
  if(NOT test_SOURCES)
    file(GLOB test_SOURCES CONFIGURE_DEPENDS *.cpp)
  endif()
  add_executable(${name}_test ${test_SOURCES})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name}_test PRIVATE ${test_USES} GTest::gtest_main)
  target_compile_definitions(${name}_test PRIVATE REX64_GUESTS="${CMAKE_CURRENT_BINARY_DIR}")
  # Tests spend their time in the layers, and optimising GoogleTest's macros would triple the time to build them.
  target_compile_options(${name}_test PRIVATE -O0)
  rex64_warnings(${name}_test)
  if(rex64_test_support IN_LIST test_USES AND NOT rex64::rex64 IN_LIST test_USES)
    set(label LABELS command)
  endif()
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 300 ${label})
endfunction()

# rex64_compare(TEST PROGRAM [ARG...]) adds a test that runs the command on Linux and under rex64, each in an empty
# folder, and compares standard output and the ending. A PROGRAM that rex64_guest() built here needs no path.
function(rex64_compare test program)
  get_source_file_property(is_guest ${CMAKE_CURRENT_BINARY_DIR}/${program} GENERATED)
  if(is_guest)
    set(program ${CMAKE_CURRENT_BINARY_DIR}/${program})
  endif()
  cmake_parse_arguments(PARSE_ARGV 2 command "" "" "")
  add_test(NAME ${test} COMMAND compare_with_linux ${program} ${command_UNPARSED_ARGUMENTS})
  set_tests_properties(${test} PROPERTIES SKIP_RETURN_CODE 77 LABELS command)
endfunction()
