# This folder of the build tree is a prefix for --nvrtc. docs/planted-faults.md says how to use it.
add_library(standin_nvrtc_faults STATIC faults.c plant.c)
target_link_libraries(standin_nvrtc_faults PUBLIC lanesmith_ptx)

add_library(standin_nvrtc MODULE nvrtc.c settings.c)
target_link_libraries(standin_nvrtc PRIVATE standin_nvrtc_faults ${CMAKE_DL_LIBS})
target_link_options(standin_nvrtc PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic)
set_target_properties(standin_nvrtc PROPERTIES OUTPUT_NAME nvrtc LIBRARY_OUTPUT_DIRECTORY lib)

add_executable(planted-faults list.c)
target_link_libraries(planted-faults PRIVATE standin_nvrtc_faults)
set_target_properties(planted-faults PROPERTIES RUNTIME_OUTPUT_DIRECTORY bin)
add_dependencies(standin_nvrtc planted-faults)
