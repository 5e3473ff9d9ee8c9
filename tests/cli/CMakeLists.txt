lanesmith_unit_tests(lanesmith_settings)

# Each test_x.sh becomes the test cli.x. lib.sh says what a script may rely on.
file(GLOB scripts CONFIGURE_DEPENDS test_*.sh)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  string(REGEX REPLACE "^test_" "cli." name ${name})
  add_test(NAME ${name} COMMAND bash ${script})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE ${LANESMITH_SKIP_STATUS} LABELS cli TIMEOUT 600
                                          ENVIRONMENT BINARY_DIR=${PROJECT_BINARY_DIR})
endforeach()
