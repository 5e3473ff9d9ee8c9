lanesmith_unit_tests(lanesmith_store)

# file_finding makes databases for the end-to-end tests; benchmark_store is run by hand.
foreach(tool file_finding benchmark_store)
  add_executable(${tool} tools/${tool}.c)
  target_link_libraries(${tool} PRIVATE test_store_support)
  set_target_properties(${tool} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endforeach()
