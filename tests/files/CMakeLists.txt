foreach(name events locks mappings paths self sockets terminals transfers)
  rex64_guest(files_guests ${name} SOURCES ${name}.c FLAGS -O1 -static -pthread -D_GNU_SOURCE)
  rex64_compare(files.${name} ${name})
endforeach()

rex64_guest(files_guests outside SOURCES outside.c FLAGS -O1 -static -pthread -D_GNU_SOURCE)
rex64_test(files USES rex64_test_support)
add_dependencies(files_test files_guests)
