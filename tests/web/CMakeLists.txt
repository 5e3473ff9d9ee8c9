lanesmith_unit_tests(lanesmith_web)

add_executable(web_fixture fixture/main.c fixture/buckets.c)
target_link_libraries(web_fixture PRIVATE lanesmith_store)
# The store stamps records with the time, and the fixture has a past to write.
target_link_options(web_fixture PRIVATE -Wl,--wrap=clock_unix)

foreach(name api browser)
  add_test(NAME web.${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.sh)
  set_tests_properties(web.${name} PROPERTIES SKIP_RETURN_CODE ${LANESMITH_SKIP_STATUS} LABELS web TIMEOUT 600
                                              ENVIRONMENT BINARY_DIR=${PROJECT_BINARY_DIR})
endforeach()
