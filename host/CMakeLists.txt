# Each kind of host is a folder behind the same headers.
if(WIN32)
  set(kind windows)
elseif(EMSCRIPTEN)
  set(kind wasm)
else()
  set(kind posix)
endif()
file(GLOB sources CONFIGURE_DEPENDS *.cpp deterministic/*.cpp sandbox/*.cpp ${kind}/*.cpp)
rex64_layer(host SOURCES ${sources} USES tl::expected)

if(WIN32)
  set(system_libraries bcrypt iphlpapi ntdll ws2_32)
  target_link_libraries(rex64_host PUBLIC ${system_libraries})
  set(REX64_SYSTEM_LIBRARIES ${system_libraries} PARENT_SCOPE)
  target_compile_definitions(rex64_host PRIVATE WIN32_LEAN_AND_MEAN)
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^riscv")
  # Before version 13, GCC leaves atomic operations on single bytes to this library.
  target_link_libraries(rex64_host PUBLIC atomic)
  set(REX64_SYSTEM_LIBRARIES atomic PARENT_SCOPE)
endif()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_compile_definitions(rex64_host PRIVATE REX64_LINUX_HOST)
endif()

# What a program of ours needs on its host, and a library must not impose on other people's programs.
add_library(rex64_program INTERFACE)
if(WIN32)
  target_sources(rex64_program INTERFACE windows/program/program.rc windows/program/startup.cpp)
  target_link_options(rex64_program INTERFACE -static LINKER:--stack,8388608)
endif()

# The same WebAssembly objects serve two hosts, so a program links one of these as well.
if(EMSCRIPTEN)
  foreach(kind node browser)
    file(GLOB sources CONFIGURE_DEPENDS ${kind}/*.cpp)
    add_library(rex64_${kind} OBJECT ${sources})
    target_link_libraries(rex64_${kind} PRIVATE rex64_host)
    rex64_warnings(rex64_${kind})
  endforeach()
  set(here ${CMAKE_CURRENT_SOURCE_DIR}/node)
  target_link_options(rex64_node INTERFACE -sENVIRONMENT=node -sNODERAWFS -sEXIT_RUNTIME
                      --js-library=${here}/bridge.js --pre-js=${here}/system.js --pre-js=${here}/debugger.js)
  set_property(TARGET rex64_node PROPERTY INTERFACE_LINK_DEPENDS ${here}/bridge.js ${here}/system.js ${here}/debugger.js)
  target_link_libraries(rex64_program INTERFACE rex64_node $<TARGET_OBJECTS:rex64_node>)
endif()
