rex64_test(linux USES rex64_syscalls rex64_test_support)
target_compile_definitions(linux_test PRIVATE REX64_SYSCALL_MANUAL="${PROJECT_SOURCE_DIR}/docs/syscalls.md")

# Unoptimised, since handlers and threads change plain variables.
foreach(guest clocks legacy memory processes signals threads)
  rex64_guest(linux_guests ${guest} SOURCES guests/${guest}.c FLAGS -O0 -D_GNU_SOURCE -static -pthread -lm)
endforeach()
add_dependencies(linux_test linux_guests)

find_program(REX64_GO go)
if(REX64_GO)
  add_custom_command(
    OUTPUT goroutines
    COMMAND ${CMAKE_COMMAND} -E env CGO_ENABLED=0 GOOS=linux GOARCH=amd64 GOCACHE=${CMAKE_CURRENT_BINARY_DIR}/go-cache
            ${REX64_GO} build -o goroutines ${CMAKE_CURRENT_SOURCE_DIR}/guests/goroutines.go
    DEPENDS guests/goroutines.go)
  target_sources(linux_guests PRIVATE goroutines)
  rex64_compare(linux.go goroutines)
endif()

rex64_compare(linux.busybox busybox sh -c "seq 3000 | sort -r | head -2 && (exit 3) || echo $? && timeout 0.1 sleep 99")
rex64_compare(linux.bash bash -c "diff <(seq 3) <(seq 4) || (sleep 99 & kill $! && wait $! || echo $?)")
