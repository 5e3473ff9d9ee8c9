# The PTX dialect's printer, checked by the interpreter.
add_executable(test_dialect_ptx test_ptx.c ../gen/ir_text.c ../oracle/table.c)
target_link_libraries(test_dialect_ptx PRIVATE lanesmith_gen lanesmith_ptx PkgConfig::CMOCKA)
target_compile_definitions(test_dialect_ptx PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_test(NAME dialect.ptx COMMAND test_dialect_ptx)
set_tests_properties(dialect.ptx PROPERTIES LABELS unit)
