if(CMAKE_CXX_BYTE_ORDER STREQUAL BIG_ENDIAN)
  message(FATAL_ERROR "rex64 needs a little-endian host, since it reads the guest's memory in the host's byte order. "
                      "This compiler's target is big-endian.")
endif()
