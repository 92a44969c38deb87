rex64_test(trace SOURCES manual_test.cpp trace_test.cpp USES rex64_test_support)
target_compile_definitions(trace_test PRIVATE REX64_PROGRAMS="${PROJECT_BINARY_DIR}/programs"
                                              REX64_SOURCE="${PROJECT_SOURCE_DIR}")
add_dependencies(trace_test rex64 programs)
rex64_guest(trace_test accesses SOURCES guests/accesses.S FLAGS -static -nostdlib)
rex64_guest(trace_test control SOURCES guests/control.cpp FLAGS -O2 -gdwarf-4 -pthread -fno-stack-protector)
rex64_guest(trace_test records SOURCES guests/records.cpp FLAGS -O0 -g -std=c++17)
rex64_guest(trace_test stripped SOURCES ${PROJECT_SOURCE_DIR}/programs/hello.c FLAGS -O1 -static -s)
rex64_guest(trace_test stripped_dynamic SOURCES ${PROJECT_SOURCE_DIR}/programs/hello.c FLAGS -O1 -s)

rex64_test(observer SOURCES observer_test.cpp USES rex64::rex64 rex64_test_support)
add_dependencies(observer_test trace_test)
