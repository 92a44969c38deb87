add_subdirectory(workloads)
add_subdirectory(gate)

add_executable(benchmarks EXCLUDE_FROM_ALL processor_benchmark.cpp program_benchmark.cpp)
target_link_libraries(benchmarks PRIVATE rex64_api benchmark::benchmark_main)
target_compile_definitions(benchmarks PRIVATE REX64_WORKLOADS="${CMAKE_CURRENT_BINARY_DIR}/workloads")
rex64_warnings(benchmarks)
add_dependencies(benchmarks workloads)

foreach(tool sample_runs choose_runs)
  add_executable(${tool} EXCLUDE_FROM_ALL training/${tool}.cpp)
  target_link_libraries(${tool} PRIVATE rex64_api)
  rex64_warnings(${tool})
endforeach()

add_executable(time_history EXCLUDE_FROM_ALL time_history.cpp)
target_link_libraries(time_history PRIVATE rex64_api)
rex64_warnings(time_history)
