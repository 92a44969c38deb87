# The engine's tests. Those of the page are in tools/playground/tests.
rex64_test(playground USES rex64_playground rex64::rex64 rex64_test_support GTest::gmock)
rex64_guest(playground_test lessons SOURCES lessons.c FLAGS -O0 -g -static -pthread -fno-stack-protector)
add_dependencies(playground_test programs rex64)
