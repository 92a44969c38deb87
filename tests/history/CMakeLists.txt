rex64_test(history USES rex64::rex64 rex64_test_support)
rex64_guest(history_test medley SOURCES guests/medley.c FLAGS -O1 -static -pthread)
rex64_guest(history_test scenes SOURCES guests/scenes.c FLAGS -O1 -g -static)
