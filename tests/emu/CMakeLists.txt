rex64_test(emu USES rex64_emu)
