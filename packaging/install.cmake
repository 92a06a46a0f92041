# `cmake --install` and the Debian package. Nothing installed names the prefix, so it can be moved.
include(GNUInstallDirs)

# The command finds its workers beside itself, so it lives with them, and bin/ has a link.
set(home lib/assay)
foreach(target assay assay-emulator assay-replay assay-launch assay-triage assay-syntax assay-parser)
  if(TARGET ${target})
    install(TARGETS ${target} DESTINATION ${home})
  endif()
endforeach()
install(DIRECTORY ${CMAKE_BINARY_DIR}/bench-support DESTINATION ${home})
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
file(CREATE_LINK ../${home}/assay ${CMAKE_BINARY_DIR}/bin/assay SYMBOLIC)
install(FILES ${CMAKE_BINARY_DIR}/bin/assay DESTINATION bin)

install(TARGETS libassay DESTINATION lib)
install(DIRECTORY include/assay DESTINATION include)
if(ASSAY_SANITIZE)
  set(sanitizers " -fsanitize=address,undefined")
endif()
configure_file(packaging/assay.pc.in assay.pc @ONLY)
install(FILES ${CMAKE_BINARY_DIR}/assay.pc DESTINATION lib/pkgconfig)

install(CODE "execute_process(COMMAND sh [[${CMAKE_SOURCE_DIR}/packaging/manual]] [[$<TARGET_FILE:assay>]]
                              OUTPUT_FILE [[${CMAKE_BINARY_DIR}/assay.1]] COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${CMAKE_BINARY_DIR}/assay.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/completion.bash DESTINATION share/bash-completion/completions RENAME assay)
install(PROGRAMS packaging/assay.sbatch DESTINATION share/assay)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Decompiler, bug finder and triage tool for executables")
set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The Assay project")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are loaded or run on demand, so no program's header names them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libcapstone4 | libcapstone5, libz3-4, libcurl4, clang, lld")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc, g++, make, git")
include(CPack)
