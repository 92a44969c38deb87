# The oracle is the host's own processor.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  rex64_test(float USES rex64_emu)
endif()
