rex64_test(api USES rex64::rex64 rex64_test_support GTest::gmock)
target_compile_definitions(api_test PRIVATE REX64_BUSYBOX="${guest_sysroot}/bin/busybox")
