pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# A test that needs something absent says what, and exits with this status.
set(LANESMITH_SKIP_STATUS 77)

# Makes a cmocka program of each test_*.c in the current folder, linked with the folder's other C files and
# with the libraries given. test_x.c in tests/gen becomes the test gen.x.
function(lanesmith_unit_tests)
  file(RELATIVE_PATH area ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE "/" "_" area ${area})
  file(GLOB programs CONFIGURE_DEPENDS test_*.c)
  file(GLOB support CONFIGURE_DEPENDS *.c)
  list(REMOVE_ITEM support ${programs})
  set(libraries ${ARGN} PkgConfig::CMOCKA)
  if(support)
    add_library(test_${area}_support STATIC ${support})
    target_link_libraries(test_${area}_support PUBLIC ${libraries})
    target_compile_definitions(test_${area}_support PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                            BINARY_DIR="${PROJECT_BINARY_DIR}")
    set(libraries test_${area}_support)
  endif()
  foreach(program ${programs})
    get_filename_component(name ${program} NAME_WE)
    string(REGEX REPLACE "^test_" "" name ${name})
    set(target test_${area}_${name})
    add_executable(${target} ${program})
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(${target} PRIVATE ${libraries})
    target_compile_definitions(${target} PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                 BINARY_DIR="${PROJECT_BINARY_DIR}")
    add_test(NAME ${area}.${name} COMMAND ${target})
    set_tests_properties(${area}.${name} PROPERTIES SKIP_RETURN_CODE ${LANESMITH_SKIP_STATUS} LABELS unit
                                                    ENVIRONMENT LANESMITH_COMPILERS=/dev/null)
  endforeach()
endfunction()

file(GLOB areas CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(area ${areas})
  get_filename_component(area ${area} DIRECTORY)
  add_subdirectory(${area})
endforeach()
