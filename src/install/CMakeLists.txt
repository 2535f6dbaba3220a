include(CMakePackageConfigHelpers)

# One object in which only the public API is global, so that even the static library hides the rest.
set(merged ${CMAKE_CURRENT_BINARY_DIR}/abscope.o)
add_custom_command(OUTPUT ${merged} DEPENDS abscope_core VERBATIM
  COMMAND ${CMAKE_LINKER} -r -o ${merged} --whole-archive $<TARGET_FILE:abscope_core>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${merged})
add_custom_target(abscope_merged DEPENDS ${merged})

add_library(abscope_shared SHARED ${merged})
add_library(abscope_static STATIC ${merged})
add_dependencies(abscope_shared abscope_merged)
add_dependencies(abscope_static abscope_merged)
target_link_libraries(abscope_shared PRIVATE ${CORE_LIBRARIES})
set_target_properties(abscope_shared abscope_static PROPERTIES OUTPUT_NAME abscope
                      LINKER_LANGUAGE C LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_target_properties(abscope_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

# Both descriptions find the prefix from their own place, so that an installed tree can be moved.
file(RELATIVE_PATH LIBDIR_TO_INCLUDEDIR ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN LIBRARIES_LIBRARIES " -l" LINKED_LIBRARIES)
configure_file(abscope.pc.in abscope.pc @ONLY)
configure_file(abscopeConfig.cmake.in abscopeConfig.cmake @ONLY)
write_basic_package_version_file(abscopeConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS abscope_shared abscope_static)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/abscope.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/abscopeConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/abscopeConfigVersion.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/abscope)
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
foreach(page abscope.1 abscope.5 abscope.7 libabscope.3)
  string(REGEX MATCH "[0-9]$" section ${page})
  install(FILES ${PROJECT_SOURCE_DIR}/man/${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
endforeach()

if(NOT ABSCOPE_PROGRAM)
  return()
endif()

install(TARGETS abscope)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/themes DESTINATION ${CMAKE_INSTALL_DATADIR}/abscope)

# The program writes its own completions. A cross build needs CMAKE_CROSSCOMPILING_EMULATOR for that.
set(completions ${CMAKE_CURRENT_BINARY_DIR}/completions)
add_custom_command(OUTPUT ${completions}.bash ${completions}.fish ${completions}.zsh
  DEPENDS abscope VERBATIM
  COMMAND abscope --completions bash -o ${completions}.bash
  COMMAND abscope --completions fish -o ${completions}.fish
  COMMAND abscope --completions zsh -o ${completions}.zsh)
add_custom_target(completions ALL DEPENDS ${completions}.bash ${completions}.fish ${completions}.zsh)
install(FILES ${completions}.bash RENAME abscope
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${completions}.fish RENAME abscope.fish
        DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
# Debian's zsh looks in the first under /usr, and every zsh in the second under /usr/local.
install(FILES ${completions}.zsh RENAME _abscope
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES ${completions}.zsh RENAME _abscope
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

add_custom_target(tarball VERBATIM DEPENDS abscope completions abscope_shared abscope_static
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tarball.sh ${PROJECT_BINARY_DIR}
          abscope-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "abscope maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Compares Zephyr pipeline runs and benchmark results, on screen or as reports.")
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, ncurses-term")
include(CPack)
