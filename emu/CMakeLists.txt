rex64_layer(emu USES rex64_host Zydis::Zydis)
# Guest arithmetic rounds after every operation, so the compiler must not fuse a multiplication with an addition.
target_compile_options(rex64_emu PRIVATE -ffp-contract=off -fno-math-errno)
