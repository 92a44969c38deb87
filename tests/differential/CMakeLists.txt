file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(differential ${sources})
target_link_libraries(differential PRIVATE rex64_emu Zydis::Zydis fmt::fmt-header-only CLI11::CLI11)
if(EMSCRIPTEN)
  target_link_libraries(differential PRIVATE rex64_node)
endif()
rex64_warnings(differential)
# Optimising the command-line library would take longer than all that it could save.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

# QEMU has to translate each piece of native code again, which takes most of the time.
if(CMAKE_CROSSCOMPILING_EMULATOR MATCHES qemu)
  set(sampling --native-every 8)
endif()
foreach(check instructions sequences models)
  add_test(NAME differential.${check}
           COMMAND differential ${check} ${sampling} --digests ${CMAKE_CURRENT_SOURCE_DIR}/digests.txt)
endforeach()
