file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(differential ${sources})
target_link_libraries(differential PRIVATE rex64_emu Zydis::Zydis fmt::fmt CLI11::CLI11)
rex64_warnings(differential)
# Optimising the command-line library would take longer than all that it could save.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

foreach(check instructions sequences models)
  add_test(NAME differential.${check} COMMAND differential ${check} --digests ${CMAKE_CURRENT_SOURCE_DIR}/digests.txt)
endforeach()
