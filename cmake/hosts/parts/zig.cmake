# Compiles and links for `zig_target` with the zig of `scripts/fetch zig`, which brings that system's headers.
include(${CMAKE_CURRENT_LIST_DIR}/cache.cmake)

# CMake wants each tool to be one word.
set(tools ${cache}/zig/tools/${zig_target})
foreach(command "cc -target ${zig_target}" "c++ -target ${zig_target}" ar ranlib)
  string(REGEX MATCH "^[^ ]+" tool ${command})
  file(CONFIGURE OUTPUT ${tools}/${tool} CONTENT
       "#!/bin/sh\nZIG_GLOBAL_CACHE_DIR='${cache}/zig/cache' exec '${cache}/zig/bin/zig' ${command} \"$@\"\n" @ONLY)
  file(CHMOD ${tools}/${tool} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endforeach()
set(CMAKE_C_COMPILER ${tools}/cc)
set(CMAKE_CXX_COMPILER ${tools}/c++)
set(CMAKE_AR ${tools}/ar)
set(CMAKE_RANLIB ${tools}/ranlib)

# Unasked, zig adds debug information, and to code that is not optimised a sanitizer.
set(CMAKE_CXX_FLAGS_INIT "-g0 -fno-sanitize=undefined")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
