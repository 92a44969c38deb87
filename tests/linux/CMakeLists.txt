rex64_test(linux USES rex64_syscalls rex64_test_support)
target_compile_definitions(linux_test PRIVATE REX64_SYSCALL_MANUAL="${PROJECT_SOURCE_DIR}/docs/syscalls.md")

# Unoptimised, since handlers and threads change plain variables.
foreach(guest clocks legacy memory processes signals threads)
  rex64_guest(linux_guests ${guest} SOURCES guests/${guest}.c FLAGS -O0 -D_GNU_SOURCE -static -pthread -lm)
endforeach()
add_dependencies(linux_test linux_guests)
