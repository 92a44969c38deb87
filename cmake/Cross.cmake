# What a build for another host has beside rex64: a script that runs it here, and the differential tester.
# The other tests are built for this machine, and scripts/cross points them at that script.
if(CMAKE_CROSSCOMPILING_EMULATOR)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" emulator)
  file(GENERATE OUTPUT run CONTENT "#!/bin/sh\nexec '${emulator}' '$<TARGET_FILE:rex64>' \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  enable_testing()
  add_subdirectory(tests/differential)
  if(WIN32)
    add_test(NAME hosts.windows COMMAND python3 ${PROJECT_SOURCE_DIR}/tests/hosts/windows_test.py ${PROJECT_BINARY_DIR}/run)
  endif()
endif()
