# cmake -DROOT=folder -P CheckLayers.cmake fails if a file includes a layer that its own may not use.
cmake_minimum_required(VERSION 3.25)

# The first folder of each path that a layer may include. "rex64" is the public API.
set(host_may_use host)
set(emu_may_use emu ${host_may_use})
set(loader_may_use loader ${emu_may_use})
set(syscalls_may_use syscalls ${loader_may_use})
set(api_may_use api rex64 ${syscalls_may_use})
set(include_may_use rex64)
set(tools_may_use rex64)

set(layers host emu loader syscalls api include tools)
list(JOIN layers "|" any_layer)
set(our_include "^ *# *include *[<\"](${any_layer}|rex64|tests|bench|\\.\\.)/")

foreach(layer ${layers})
  file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/${layer}/*pp)
  foreach(file ${files})
    file(STRINGS ${ROOT}/${file} lines REGEX ${our_include})
    foreach(line ${lines})
      if(line MATCHES ${our_include} AND NOT CMAKE_MATCH_1 IN_LIST ${layer}_may_use)
        message(SEND_ERROR "${file}: ${layer}/ may not use ${CMAKE_MATCH_1}/: ${line}")
      endif()
    endforeach()
  endforeach()
endforeach()
