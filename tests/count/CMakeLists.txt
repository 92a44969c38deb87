# The first only runs the command, so that other hosts' builds take it too.
rex64_test(count SOURCES command_test.cpp formats_test.cpp USES rex64_test_support nlohmann_json::nlohmann_json)
rex64_test(count_library SOURCES profiler_test.cpp report_test.cpp USES rex64::rex64 rex64_count rex64_test_support)
target_compile_definitions(count_library_test PRIVATE REX64_SAMPLE="${CMAKE_CURRENT_SOURCE_DIR}/version-1.json")

foreach(name events calls deep interrupted markers misses moved odd_name)
  rex64_guest(count_guests ${name} SOURCES guests/${name}.S FLAGS -static -nostdlib -g -I${PROJECT_SOURCE_DIR}/include)
endforeach()
rex64_guest(count_guests control SOURCES ../trace/guests/control.cpp FLAGS -O2 -g -pthread -static)
rex64_guest(count_guests busy SOURCES guests/busy.c FLAGS -O2 -g -static -I${PROJECT_SOURCE_DIR}/include)
rex64_guest(count_guests stripped SOURCES guests/calls.S FLAGS -static -nostdlib -s)
add_dependencies(count_test rex64 count_guests)
add_dependencies(count_library_test count_guests)
