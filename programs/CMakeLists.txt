# Unoptimised, so that the instructions follow the source.
set(flags -O0 -g -Wall -static)

rex64_guest(programs hello_without_libc SOURCES hello_without_libc.S FLAGS ${flags} -nostdlib)
rex64_guest(programs weak_symbols SOURCES weak_symbols.c strong_symbols.c FLAGS ${flags})
if(clang_builds_guests)
  set(only_two_slots -no-pie) # LLVM's linker gives a position-independent program a third.
endif()
rex64_guest(programs lazy_binding SOURCES lazy_binding.c FLAGS -O0 -g -Wall -Wl,-z,lazy ${only_two_slots})
rex64_guest(programs overflow SOURCES overflow.c FLAGS ${flags} -fno-stack-protector)
rex64_guest(programs matrix SOURCES matrix.c FLAGS -O1 -g -Wall -static)
foreach(program hello initialisers calling_convention heap read_only_page)
  rex64_guest(programs ${program} SOURCES ${program}.c FLAGS ${flags})
endforeach()
