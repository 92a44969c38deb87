foreach(name events locks mappings paths self sockets terminals transfers)
  rex64_guest(files_guests ${name} SOURCES ${name}.c FLAGS -O1 -static -pthread -D_GNU_SOURCE)
  rex64_compare(files.${name} ${name})
endforeach()

rex64_compare(files.applets busybox sh ${CMAKE_CURRENT_SOURCE_DIR}/applets.sh)
rex64_compare(files.repository sh ${CMAKE_CURRENT_SOURCE_DIR}/repository.sh)
rex64_compare(files.event_loop /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/event_loop.py)

rex64_guest(files_guests outside SOURCES outside.c FLAGS -O1 -static -pthread -D_GNU_SOURCE)
rex64_test(files USES rex64_test_support)
add_dependencies(files_test files_guests)
