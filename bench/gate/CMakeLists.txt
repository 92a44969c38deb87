# rex64 can count itself only if it is an x86-64 Linux program, and the figures mean something only in a release build.
if(NOT host_runs_guests OR CMAKE_CROSSCOMPILING OR REX64_SANITIZE OR NOT CMAKE_BUILD_TYPE STREQUAL Release)
  return()
endif()

# The emulator's compiler builds the guest too, so that one name says all that the figures depend on.
rex64_guest(gate kernels SOURCES kernels.c COMPILER ${CMAKE_C_COMPILER}
            FLAGS -O2 -march=x86-64 -static -nostdlib -ffreestanding -fno-pie -fno-math-errno -fno-stack-protector
                  -fcf-protection=none)
add_dependencies(gate rex64)

set(level x86-64)
if(REX64_HOST_IS_X86_64_V3 AND NOT REX64_PORTABLE)
  set(level x86-64-v3)
endif()
file(CONFIGURE OUTPUT compiler.txt CONTENT "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${level}\n")

if(REX64_BUILD_TESTS)
  add_test(NAME gate.trips_on_a_slowdown COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gate_test.sh ${PROJECT_BINARY_DIR})
endif()
