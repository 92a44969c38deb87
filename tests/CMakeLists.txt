# Each folder with a CMakeLists.txt is one test program.
file(GLOB test_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${test_lists})
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
