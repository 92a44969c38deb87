# Each library comes from the system if it is there, and is otherwise fetched at a pinned version.
include(FetchContent)
option(REX64_FETCH_DEPENDENCIES "Fetch the pinned libraries even where the system has them" OFF)
set(REX64_SOURCES "" CACHE PATH "A folder that already holds sources of the libraries, as scripts/fetch makes it")
if(REX64_SOURCES AND EXISTS ${REX64_SOURCES}/zycore)
  set(ZYAN_ZYCORE_PATH ${REX64_SOURCES}/zycore CACHE PATH "Zycore's source")
endif()

# rex64_dependency(PACKAGE OLDEST_VERSION GITHUB_REPOSITORY TAG [OPTION=VALUE...]). The options apply to a fetched one.
macro(rex64_dependency package oldest repository tag)
  if(NOT REX64_FETCH_DEPENDENCIES)
    find_package(${package} ${oldest} CONFIG QUIET)
  endif()
  if(NOT ${package}_FOUND)
    message(STATUS "Building ${package} ${tag} from source")
    set(is_named ON)
    if(${tag} MATCHES "^[0-9a-f]+$")
      set(is_named OFF) # A commit cannot be cloned without the history.
    endif()
    FetchContent_Declare(${package} GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag}
                         GIT_SHALLOW ${is_named})
    rex64_build_dependency(${package} ${ARGN})
  endif()
endmacro()

# Its own targets, headers and install rules stay out of ours, and so do its warnings.
function(rex64_build_dependency package)
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
  set(BUILD_SHARED_LIBS OFF)
  foreach(setting ${ARGN})
    string(REPLACE "=" ";" setting ${setting})
    set(${setting})
  endforeach()
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.30)
    cmake_policy(SET CMP0169 OLD)
  endif()
  string(TOLOWER ${package} name)
  if(REX64_SOURCES AND EXISTS ${REX64_SOURCES}/${name})
    set(${name}_SOURCE_DIR ${REX64_SOURCES}/${name})
  else()
    FetchContent_Populate(${package})
  endif()
  add_subdirectory(${${name}_SOURCE_DIR} ${FETCHCONTENT_BASE_DIR}/${name}-build EXCLUDE_FROM_ALL SYSTEM)
endfunction()

find_package(Threads REQUIRED)
rex64_dependency(zydis 4.0 zyantific/zydis v4.0.0
  ZYDIS_BUILD_EXAMPLES=OFF ZYDIS_BUILD_TOOLS=OFF ZYDIS_BUILD_DOXYGEN=OFF ZYDIS_BUILD_MAN=OFF)
# Used as headers alone: each shared library adds to the time that rex64 takes to start.
rex64_dependency(fmt 9 fmtlib/fmt 9.1.0)
rex64_dependency(tl-expected 1 TartanLlama/expected v1.1.0 EXPECTED_BUILD_TESTS=OFF EXPECTED_BUILD_PACKAGE=OFF)
rex64_dependency(CLI11 2.1 CLIUtils/CLI11 v2.1.2)
rex64_dependency(nlohmann_json 3.10 nlohmann/json v3.11.2)
# The hosts that have a native tier.
if(CMAKE_SIZEOF_VOID_P EQUAL 8 AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
  set(REX64_NATIVE_HOST x86_64)
  set(REX64_FOREIGN_HOST aarch64)
elseif(CMAKE_SIZEOF_VOID_P EQUAL 8 AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64|ARM64)$")
  set(REX64_NATIVE_HOST aarch64)
  set(REX64_FOREIGN_HOST x86_64)
endif()
if(REX64_NATIVE_HOST)
  # It has no releases, and its interface changes: this is the commit that Debian 12 packages.
  rex64_dependency(asmjit "" asmjit/asmjit 5b5b0b38775938df4d3779604ff1db60b9a9dcbf
    ASMJIT_STATIC=ON ASMJIT_NO_FOREIGN=ON ASMJIT_NO_JIT=ON
    ASMJIT_NO_BUILDER=ON ASMJIT_NO_COMPILER=ON ASMJIT_NO_LOGGING=ON ASMJIT_NO_INSTALL=ON)
endif()
if(REX64_BUILD_TESTS)
  rex64_dependency(GTest 1.11 google/googletest release-1.12.1 INSTALL_GTEST=OFF)
endif()
if(REX64_BUILD_BENCHMARKS)
  rex64_dependency(benchmark 1.6 google/benchmark v1.7.1 BENCHMARK_ENABLE_TESTING=OFF BENCHMARK_ENABLE_WERROR=OFF)
endif()

# As subprojects, some versions lack the names that they have when installed.
if(NOT TARGET Zydis::Zydis)
  add_library(Zydis::Zydis ALIAS Zydis)
endif()
if(NOT TARGET tl::expected)
  add_library(tl::expected ALIAS expected)
endif()
