rex64_layer(api USES rex64_syscalls)
target_include_directories(rex64_api PUBLIC ${PROJECT_SOURCE_DIR}/include)
set_source_files_properties(machine.cpp PROPERTIES COMPILE_DEFINITIONS REX64_VERSION="${PROJECT_VERSION}")

# What users link: all the layers in one archive, of which they see only include/.
add_library(rex64_library STATIC)
add_library(rex64::rex64 ALIAS rex64_library)
set_target_properties(rex64_library PROPERTIES OUTPUT_NAME rex64 EXPORT_NAME rex64)
target_include_directories(rex64_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(rex64_library INTERFACE cxx_std_20)
target_link_libraries(rex64_library PRIVATE Threads::Threads ${REX64_SYSTEM_LIBRARIES})
foreach(layer host emu loader syscalls api)
  target_sources(rex64_library PRIVATE $<TARGET_OBJECTS:rex64_${layer}>)
endforeach()

# A Zydis that we built ourselves goes into the archive too, since the user's system does not have it.
if(zydis_FOUND)
  target_link_libraries(rex64_library PRIVATE Zydis::Zydis)
else()
  target_sources(rex64_library PRIVATE $<TARGET_OBJECTS:Zydis> $<TARGET_OBJECTS:Zycore>)
endif()
if(EMSCRIPTEN)
  target_link_libraries(rex64_library INTERFACE $<BUILD_INTERFACE:rex64_node_scripts>)
endif()
