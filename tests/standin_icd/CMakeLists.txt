# Tests load it as `--icd $BINARY_DIR/tests/standin_icd/libstandin_icd.so`.
add_library(standin_icd MODULE standin_icd.c)
target_include_directories(standin_icd SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_link_libraries(standin_icd PRIVATE lanesmith_util ${CMAKE_DL_LIBS})
