# Each probe is a program on a kind of fault that users of emulators report. It must print what it prints on Linux.
set(elf_exec_stack_trampoline_flags -static -Wl,-z,execstack)
set(elf_static_pie_auxv_flags -static-pie -fPIE)
set(elf_tiny_single_segment_flags -static -nostdlib -Wl,--oformat=binary -Wl,--build-id=none)
set(signal_fp_state_in_frame_flags -static -mno-red-zone)

file(GLOB sources CONFIGURE_DEPENDS *.c *.S)
if(clang_builds_guests)
  list(FILTER sources EXCLUDE REGEX trampoline) # Only GCC has nested functions.
endif()
foreach(source ${sources})
  cmake_path(GET source STEM probe)
  if(NOT ${probe}_flags)
    set(${probe}_flags -static -lm)
  endif()
  # They misuse calls and pointers on purpose, so warnings are off.
  rex64_guest(probes ${probe} SOURCES ${source} FLAGS -O1 -w -D_GNU_SOURCE -U_FORTIFY_SOURCE -pthread ${${probe}_flags})
  rex64_compare(probes.${probe} ${probe})
endforeach()
