rex64_test(backtrace SOURCES backtrace_test.cpp USES rex64::rex64 rex64_test_support)
rex64_test(demangle SOURCES demangle_test.cpp USES rex64_api)

set(flags -O2 -g -fno-stack-protector -fno-stack-clash-protection -pthread)
rex64_guest(crash_guests crash SOURCES guests/crash.c FLAGS ${flags} -fomit-frame-pointer)
rex64_guest(crash_guests crash_static SOURCES guests/crash.c FLAGS ${flags} -fomit-frame-pointer -static)
rex64_guest(crash_guests crash_debug_frame SOURCES guests/crash.c FLAGS ${flags} -fno-asynchronous-unwind-tables)
rex64_guest(crash_guests crash_packed SOURCES guests/crash.c FLAGS ${flags} -gz -Wl,-z,pack-relative-relocs)
rex64_guest(crash_guests crash.o SOURCES guests/crash.c FLAGS -O1 -g -c)
rex64_guest(crash_guests crash.so SOURCES guests/crash.c FLAGS -O1 -shared -fPIC)
add_dependencies(backtrace_test crash_guests)

rex64_test(crash SOURCES crash_test.cpp USES rex64_test_support GTest::gmock)
target_compile_definitions(crash_test PRIVATE REX64_CRASH_SOURCE="${CMAKE_CURRENT_SOURCE_DIR}/guests/crash.c")
add_dependencies(crash_test rex64 crash_guests)

rex64_test(inspect SOURCES inspect_test.cpp USES rex64_test_support GTest::gmock nlohmann_json::nlohmann_json)
add_dependencies(inspect_test rex64 crash_guests)
