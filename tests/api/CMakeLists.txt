rex64_test(api USES rex64::rex64 rex64_test_support)
