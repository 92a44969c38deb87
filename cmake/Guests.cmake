# Guest programs: x86-64 Linux executables that tests and benchmarks run. Their compiler is not the emulator's.
# `guest_sysroot` goes before the path of an installed x86-64 program.
include(${CMAKE_CURRENT_LIST_DIR}/hosts/parts/cache.cmake)
if(CMAKE_HOST_SYSTEM_NAME STREQUAL Linux AND CMAKE_HOST_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(host_runs_guests ON)
  set(guest_sysroot "")
  find_program(REX64_GUEST_CC NAMES x86_64-linux-gnu-gcc gcc REQUIRED)
  find_program(REX64_GUEST_CXX NAMES x86_64-linux-gnu-g++ g++ REQUIRED)
else()
  set(guest_sysroot ${cache}/sysroot)
  find_program(REX64_GUEST_CC NAMES x86_64-linux-gnu-gcc clang REQUIRED)
  find_program(REX64_GUEST_CXX NAMES x86_64-linux-gnu-g++ clang++ REQUIRED)
endif()

# Clang has no libraries for guests but those of `scripts/fetch guest-libraries`.
if(REX64_GUEST_CC MATCHES "clang[^/]*$")
  set(clang_builds_guests ON)
  set(guest_root ${cache}/guest-libraries/x86_64-conda-linux-gnu/sysroot)
  set(guest_options --target=x86_64-conda-linux-gnu --sysroot=${guest_root} --gcc-toolchain=${cache}/guest-libraries
                    -fuse-ld=lld -Qunused-arguments -Dnoipa=noinline,used) # That is its nearest to GCC's attribute.
  set(guest_library_folders ${guest_root}/lib64 ${cache}/guest-libraries/lib)
elseif(NOT host_runs_guests)
  set(guest_library_folders /usr/x86_64-linux-gnu/lib)
endif()

# Where the libraries are not at their usual paths, a dynamic guest is told theirs, so that it needs no --sysroot.
if(guest_library_folders)
  list(GET guest_library_folders 0 folder)
  list(JOIN guest_library_folders : search_path)
  set(dynamic_guest_options -Wl,--dynamic-linker=${folder}/ld-linux-x86-64.so.2,--disable-new-dtags,-rpath=${search_path})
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
  if(guest_COMPILER STREQUAL REX64_GUEST_CC OR guest_COMPILER STREQUAL REX64_GUEST_CXX)
    list(APPEND guest_FLAGS ${guest_options})
    if(NOT guest_FLAGS MATCHES "(^|;)-static(-pie)?(;|$)")
      list(APPEND guest_FLAGS ${dynamic_guest_options})
    endif()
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
