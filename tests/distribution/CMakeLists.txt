# A sanitized library links only into sanitized programs.
if(PROJECT_IS_TOP_LEVEL AND NOT REX64_SANITIZE)
  add_test(NAME distribution.package
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})
endif()

file(CONFIGURE OUTPUT wrong_tree/emu/wrong.hpp CONTENT "#include \"loader/load.hpp\"\n")
add_test(NAME distribution.include_up_the_layers_is_refused
         COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_BINARY_DIR}/wrong_tree -P ${PROJECT_SOURCE_DIR}/cmake/CheckLayers.cmake)
set_tests_properties(distribution.include_up_the_layers_is_refused PROPERTIES PASS_REGULAR_EXPRESSION "emu/ may not use loader/")
