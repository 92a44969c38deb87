rex64_test(debug USES rex64_debug rex64::rex64 rex64_test_support)
target_compile_definitions(debug_test PRIVATE REX64_SYSROOT="${guest_sysroot}")
add_dependencies(debug_test rex64)
rex64_guest(debug_test subject SOURCES guests/subject.c FLAGS -O0 -g -pthread -fPIE -pie)
rex64_guest(debug_test static_subject SOURCES guests/subject.c FLAGS -O0 -g -pthread -static -DWITHOUT_LIBRARIES)
rex64_guest(debug_test plugin.so SOURCES guests/plugin.c FLAGS -O0 -g -shared -fPIC)
rex64_guest(debug_test vault SOURCES guests/vault.c FLAGS -O0 -s -fPIE -pie)

# Other hosts' builds repeat these, with this machine's GDB.
add_test(NAME debug.on_any_host COMMAND debug_test --gtest_filter=Port.*)
set_tests_properties(debug.on_any_host PROPERTIES LABELS command)
