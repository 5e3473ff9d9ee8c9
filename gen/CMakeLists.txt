file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(lanesmith_gen STATIC ${sources})
target_link_libraries(lanesmith_gen PUBLIC lanesmith_util)
