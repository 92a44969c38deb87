rex64_test(loader USES rex64_loader GTest::gmock)
