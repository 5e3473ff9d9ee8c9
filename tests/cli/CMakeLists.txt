lanesmith_unit_tests(lanesmith_settings)

# Each test_x.sh becomes the test cli.x. lib.sh says what a script may rely on.
file(GLOB scripts CONFIGURE_DEPENDS test_*.sh)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  string(REGEX REPLACE "^test_" "cli." name ${name})
  add_test(NAME ${name} COMMAND bash ${script})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE ${LANESMITH_SKIP_STATUS} LABELS cli TIMEOUT 900
                                          ENVIRONMENT BINARY_DIR=${PROJECT_BINARY_DIR})
endforeach()

# The longest start first, so that none is left to run alone at the end.
set_tests_properties(cli.gate PROPERTIES COST 2)
foreach(name command findings fuzz fuzz_status fuzz_trouble manual planted_faults programs proof reduce retest run)
  set_tests_properties(cli.${name} PROPERTIES COST 1)
endforeach()
