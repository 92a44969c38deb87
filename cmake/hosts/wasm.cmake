# WebAssembly for Node and for browsers, with the Emscripten of `scripts/fetch emscripten`.
include(${CMAKE_CURRENT_LIST_DIR}/parts/cache.cmake)
set(CMAKE_CROSSCOMPILING_EMULATOR ${cache}/emscripten/bin/node)
file(GLOB platform ${cache}/emscripten/lib/emscripten-*/cmake/Modules/Platform/Emscripten.cmake)
include(${platform})

# Only the tail calls that the code asks for: LLVM's own can pass a structure in a stack frame that they have freed.
set(features "-mtail-call -fno-optimize-sibling-calls -msimd128 -fwasm-exceptions")
set(CMAKE_C_FLAGS_INIT ${features})
set(CMAKE_CXX_FLAGS_INIT ${features})
# At -O1 the link leaves out Binaryen's passes over code that LLVM has optimised already.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-O1 -sSTACK_SIZE=8MB -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB")

# A trial link would build a set of system libraries that nothing else uses.
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
# Zycore knows the C library of no such platform, and the decoder needs none.
set(ZYAN_NO_LIBC ON CACHE BOOL "")
