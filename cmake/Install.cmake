# cmake --install, and the two packages that CPack makes of it.
include(GNUInstallDirs)
set(data_folder ${CMAKE_INSTALL_DATADIR}/lanesmith)
set(bundle_folder lib/lanesmith)

# The program prints its own man page and completion script from its tables, so they cannot drift.
function(lanesmith_manual form file destination)
  add_custom_command(OUTPUT ${file} COMMAND lanesmith manual ${form} > ${file} DEPENDS lanesmith)
  install(FILES ${PROJECT_BINARY_DIR}/${file} DESTINATION ${destination} ${ARGN})
endfunction()
lanesmith_manual(man lanesmith.1 ${CMAKE_INSTALL_MANDIR}/man1)
lanesmith_manual(bash lanesmith.bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME lanesmith)
add_custom_target(manuals ALL DEPENDS lanesmith.1 lanesmith.bash)

install(TARGETS lanesmith)
install(PROGRAMS scripts/compilers TYPE BIN RENAME lanesmith-compilers)
# Messages and reports call it so, also where the build tree is on PATH.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/scripts/compilers ${PROJECT_BINARY_DIR}/lanesmith-compilers SYMBOLIC)
install(DIRECTORY config findings seeds DESTINATION ${data_folder} USE_SOURCE_PERMISSIONS OPTIONAL)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
# The manual links to findings/ as it lies in the source tree.
file(RELATIVE_PATH findings_from_docs ${CMAKE_INSTALL_FULL_DOCDIR} ${CMAKE_INSTALL_FULL_DATADIR}/lanesmith/findings)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/doc_links)
file(CREATE_LINK ${findings_from_docs} ${PROJECT_BINARY_DIR}/doc_links/findings SYMBOLIC)
install(DIRECTORY ${PROJECT_BINARY_DIR}/doc_links/ DESTINATION ${CMAKE_INSTALL_DOCDIR})

# The archive carries its libraries. RPATH, unlike RUNPATH, also serves those libraries' own needs.
file(RELATIVE_PATH bundle_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_PREFIX}/${bundle_folder})
# Without BUILD_WITH_INSTALL_RPATH, CMake pads the build tree's copy with empty entries: the current folder.
set_target_properties(lanesmith PROPERTIES INSTALL_RPATH $ORIGIN/${bundle_from_bin} BUILD_WITH_INSTALL_RPATH ON
                                           INSTALL_RPATH_USE_LINK_PATH ON)
target_link_options(lanesmith PRIVATE LINKER:--disable-new-dtags)
find_library(OPENCL_LOADER libOpenCL.so.1)
configure_file(cmake/Bundle.cmake.in Bundle.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/Bundle.cmake COMPONENT bundle EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/PerPackage.cmake)
set(CPACK_PACKAGE_FILE_NAME lanesmith-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Lanesmith project" CACHE STRING "The Maintainer field of the .deb")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Generates random, well-defined OpenCL and CUDA kernels, checks what compilers
make of them, and reduces each distinct bug to a report for the vendor.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The loader is opened at run time, where dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, clang, oclgrind")
include(CPack)
