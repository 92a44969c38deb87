file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(REX64_NATIVE_HOST)
  list(FILTER sources EXCLUDE REGEX /native/absent.cpp$)
  # asmjit is built for other hosts with only their part. Here both back ends are there for the tests.
  if(NOT asmjit_FOUND)
    list(FILTER sources EXCLUDE REGEX /native/${REX64_FOREIGN_HOST}/)
  endif()
  rex64_layer(emu SOURCES ${sources} USES rex64_host Zydis::Zydis asmjit::asmjit)
else()
  list(FILTER sources EXCLUDE REGEX /emu/native/)
  rex64_layer(emu SOURCES ${sources} native/absent.cpp USES rex64_host Zydis::Zydis)
endif()

# Guest arithmetic rounds after every operation, so the compiler must not fuse a multiplication with an addition.
# Wide vectors pass only between inlined functions, so their calling convention is of no concern.
target_compile_options(rex64_emu PRIVATE -ffp-contract=off -fno-math-errno PUBLIC $<BUILD_INTERFACE:-Wno-psabi>)
# Records and requests are built from the few fields that matter; the rest are zero.
target_compile_options(rex64_emu PRIVATE -Wno-missing-field-initializers)

# Hardening that some distributions turn on would add work to every handler.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-fcf-protection=none REX64_HAS_CF_PROTECTION_FLAG)
target_compile_options(rex64_emu PRIVATE -fno-stack-protector
                                         $<$<BOOL:${REX64_HAS_CF_PROTECTION_FLAG}>:-fcf-protection=none>)

option(REX64_PORTABLE "Run on every processor of the host's architecture, not only on ones like this machine's" OFF)
if(WIN32)
  # Windows may overwrite what lies below the stack pointer, and GCC cannot align its stack for wide vectors.
  target_compile_options(rex64_emu PRIVATE -mno-red-zone $<$<CXX_COMPILER_ID:GNU>:-Wa,-muse-unaligned-vector-move>)
endif()
if(NOT REX64_PORTABLE AND (NOT CMAKE_CROSSCOMPILING OR (WIN32 AND CMAKE_CROSSCOMPILING_EMULATOR)))
  include(CheckCXXSourceRuns)
  check_cxx_source_runs([[
    int main() { return !(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma")); }
  ]] REX64_HOST_IS_X86_64_V3)
  target_compile_options(rex64_emu PRIVATE $<$<BOOL:${REX64_HOST_IS_X86_64_V3}>:-march=x86-64-v3>)
endif()

option(REX64_SHORT_TABLE "Keep only the commonest superinstructions: a quicker build of a slower interpreter" OFF)
if(REX64_SHORT_TABLE OR REX64_SANITIZE)
  set_source_files_properties(interpreter/superinstruction_table.cpp PROPERTIES COMPILE_DEFINITIONS REX64_SHORT_TABLE)
endif()
