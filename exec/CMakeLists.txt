# OpenCL's headers are needed to build. Its loader, like every vendor library, is opened at run time.
find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c discover/*.c pool/*.c worker/*.c)
add_library(lanesmith_exec STATIC ${sources})
target_include_directories(lanesmith_exec SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_link_libraries(lanesmith_exec PUBLIC lanesmith_util ${CMAKE_DL_LIBS})

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/ptx/CMakeLists.txt)
  add_subdirectory(ptx)
  target_link_libraries(lanesmith_exec PUBLIC lanesmith_ptx)
endif()

# Until the interpreter is written, interpreted jobs are unsupported.
file(GLOB ptx_sources CONFIGURE_DEPENDS ptx/*.c ptx/*/*.c)
set(interpreter_lines "")
foreach(source ${ptx_sources})
  file(STRINGS ${source} lines REGEX "^PtxResult ptx_run_text")
  string(APPEND interpreter_lines "${lines}")
endforeach()
if(NOT interpreter_lines)
  set_source_files_properties(worker/interpreter.c PROPERTIES COMPILE_DEFINITIONS NO_INTERPRETER)
endif()
