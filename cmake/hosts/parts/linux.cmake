# Linux on CMAKE_SYSTEM_PROCESSOR, with Debian's cross compiler and QEMU.
set(CMAKE_SYSTEM_NAME Linux)
set(triple ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu)
set(CMAKE_C_COMPILER ${triple}-gcc)
set(CMAKE_CXX_COMPILER ${triple}-g++)

# Static, so that it can be copied to any board. QEMU then needs no -L, which would also redirect the guest's paths.
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
find_program(REX64_QEMU qemu-${CMAKE_SYSTEM_PROCESSOR} REQUIRED)
set(CMAKE_CROSSCOMPILING_EMULATOR ${REX64_QEMU})
