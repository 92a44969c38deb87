# The system's asmjit assembles for both hosts, and one that is built here only for this one.
if(REX64_NATIVE_HOST AND asmjit_FOUND)
  rex64_test(native USES rex64_emu Zydis::Zydis)
  target_compile_options(native_test PRIVATE -Wno-missing-field-initializers)
  rex64_guest(native_test pieces SOURCES pieces.S FLAGS -static -nostdlib)
endif()

rex64_guest(native_guests float_chains SOURCES float_chains.c)
rex64_compare(native.float_chains float_chains)
