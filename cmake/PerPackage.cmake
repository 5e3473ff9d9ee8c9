# CPack reads this once for each kind of package. Only an archive gets the bundled libraries.
list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build_folder)
set(CPACK_INSTALL_CMAKE_PROJECTS ${build_folder} lanesmith ALL /)
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${build_folder} lanesmith bundle /)
endif()
