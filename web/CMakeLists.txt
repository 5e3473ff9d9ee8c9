pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET libmicrohttpd)
lanesmith_library(web lanesmith_store PkgConfig::MICROHTTPD)

file(GLOB_RECURSE assets CONFIGURE_DEPENDS assets/*)
add_custom_command(
  OUTPUT assets.c
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/assets -DOUTPUT=assets.c -P
          ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${assets} embed.cmake
  VERBATIM)
target_sources(lanesmith_web PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.c)
