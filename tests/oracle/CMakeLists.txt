# The outside check of the oracle; scripts/check-oracle runs it. host/ is compiled by clang when it runs.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(check_oracle ${sources})
target_link_libraries(check_oracle PRIVATE lanesmith_gen lanesmith_settings Threads::Threads)
target_compile_definitions(check_oracle PRIVATE ORACLE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

add_test(NAME oracle.outside COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/test_outside.sh)
set_tests_properties(oracle.outside PROPERTIES SKIP_RETURN_CODE ${LANESMITH_SKIP_STATUS} LABELS cli TIMEOUT 600
                                               ENVIRONMENT BINARY_DIR=${PROJECT_BINARY_DIR})
