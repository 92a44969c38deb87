rex64_test(hosts USES rex64_test_support)
target_compile_definitions(hosts_test PRIVATE REX64_SYSROOT="${guest_sysroot}" REX64_NATIVE="$<TARGET_FILE:rex64>")

# A program of the host's own. On x86-64 Linux, where every other program is a guest, that is a 32-bit one.
add_executable(host_tool host_tool.c)
set_target_properties(host_tool PROPERTIES RUNTIME_OUTPUT_DIRECTORY . EXPORT_COMPILE_COMMANDS OFF)
set_property(TARGET host_tool PROPERTY COMPILE_OPTIONS "") # No sanitizers.
set_property(TARGET host_tool PROPERTY LINK_OPTIONS "")
if(host_runs_guests)
  target_compile_options(host_tool PRIVATE -m32 -ffreestanding -fno-pie -fno-stack-protector)
  target_link_options(host_tool PRIVATE -m32 -static -nostdlib)
endif()
add_dependencies(hosts_test host_tool)

rex64_guest(hosts_test call_host SOURCES call_host.c FLAGS -O1 -static -pthread -D_GNU_SOURCE)
rex64_guest(hosts_test mapped_stores SOURCES mapped_stores.c FLAGS -O1 -static -D_GNU_SOURCE)
rex64_compare(hosts.mapped_stores mapped_stores)

find_program(REX64_GO go)
if(REX64_GO)
  add_custom_command(
    OUTPUT records
    COMMAND ${CMAKE_COMMAND} -E env CGO_ENABLED=0 GOOS=linux GOARCH=amd64 GOCACHE=${PROJECT_BINARY_DIR}/go-cache
            ${REX64_GO} build -o records ${PROJECT_SOURCE_DIR}/bench/workloads/records.go
    DEPENDS ${PROJECT_SOURCE_DIR}/bench/workloads/records.go)
  target_sources(hosts_test PRIVATE records)
  rex64_compare(hosts.go records)
endif()

# rex64 with Linux's shortcuts off, as macOS and FreeBSD have it. These objects take the place of the library's own.
file(GLOB portable_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/host/posix/*.cpp)
add_executable(rex64_posix EXCLUDE_FROM_ALL ${portable_sources} $<TARGET_OBJECTS:rex64>)
set_target_properties(rex64_posix PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(rex64_posix PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(rex64_posix PRIVATE $<TARGET_PROPERTY:rex64,LINK_LIBRARIES> tl::expected)
rex64_warnings(rex64_posix)

add_test(NAME hosts.big_endian_is_refused
         COMMAND ${CMAKE_COMMAND} -DCMAKE_CXX_BYTE_ORDER=BIG_ENDIAN -P ${PROJECT_SOURCE_DIR}/cmake/ByteOrder.cmake)
set_tests_properties(hosts.big_endian_is_refused PROPERTIES PASS_REGULAR_EXPRESSION "needs a little-endian host")

if(clang_builds_guests)
  file(STRINGS gcc-guests.txt left_out REGEX "^[^#]")
  file(WRITE ${PROJECT_BINARY_DIR}/CTestCustom.cmake "set(CTEST_CUSTOM_TESTS_IGNORE ${left_out})\n")
endif()
