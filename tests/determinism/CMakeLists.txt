rex64_guest(determinism_guests senses SOURCES senses.c FLAGS -O1 -static -pthread -D_GNU_SOURCE)
rex64_test(determinism USES rex64_test_support)
add_dependencies(determinism_test determinism_guests)
target_compile_definitions(determinism_test PRIVATE REX64_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}")
