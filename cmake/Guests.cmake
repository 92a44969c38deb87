# Guest programs: x86-64 Linux executables that tests and benchmarks run. Their compiler is not the emulator's.
# `guest_sysroot` goes before the path of an installed x86-64 program.
if(CMAKE_HOST_SYSTEM_NAME STREQUAL Linux AND CMAKE_HOST_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(host_runs_guests ON)
  set(guest_sysroot "")
  find_program(REX64_GUEST_CC NAMES x86_64-linux-gnu-gcc gcc REQUIRED)
  find_program(REX64_GUEST_CXX NAMES x86_64-linux-gnu-g++ g++ REQUIRED)
else()
  include(${CMAKE_CURRENT_LIST_DIR}/hosts/parts/cache.cmake)
  set(guest_sysroot ${cache}/sysroot)
  find_program(REX64_GUEST_CC NAMES x86_64-linux-gnu-gcc zig-cc PATHS ${CMAKE_CURRENT_LIST_DIR} REQUIRED)
  find_program(REX64_GUEST_CXX NAMES x86_64-linux-gnu-g++ zig-c++ PATHS ${CMAKE_CURRENT_LIST_DIR} REQUIRED)
endif()

# rex64_guest(TARGET NAME SOURCES file... [FLAGS flag...] [COMPILER program]) builds NAME in the current binary folder
# whenever TARGET is built. FLAGS follow the sources, so they can name libraries; without them it is `-O1 -static`.
# TARGET is made if it does not exist.
function(rex64_guest target name)
  cmake_parse_arguments(PARSE_ARGV 2 guest "" "COMPILER" "SOURCES;FLAGS")
  if(NOT guest_COMPILER)
    set(guest_COMPILER ${REX64_GUEST_CC})
    if(guest_SOURCES MATCHES "\\.cpp(;|$)")
      set(guest_COMPILER ${REX64_GUEST_CXX})
    endif()
  endif()
  if(NOT guest_FLAGS)
    set(guest_FLAGS -O1 -static)
  endif()
  list(TRANSFORM guest_SOURCES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ REGEX "^[^/]")
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${guest_COMPILER} -I${PROJECT_SOURCE_DIR} -MMD -MF ${output}.d -o ${output} ${guest_SOURCES} ${guest_FLAGS}
    DEPENDS ${guest_SOURCES}
    DEPFILE ${output}.d
    COMMENT "Building guest ${name}"
    VERBATIM)
  if(NOT TARGET ${target})
    add_custom_target(${target} ALL)
  endif()
  target_sources(${target} PRIVATE ${output})
endfunction()
