include(GNUInstallDirs)
set(data ${CMAKE_INSTALL_DATADIR}/hotkeyd)

install(TARGETS hotkeyd)
install(FILES ../systemd/hotkeyd.sysusers DESTINATION lib/sysusers.d RENAME hotkeyd.conf)
install(FILES ../systemd/tls.conf DESTINATION ${data}/systemd)
install(DIRECTORY prometheus grafana DESTINATION ${data}
        FILE_PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ
        FILES_MATCHING PATTERN alerts.yml PATTERN recording.yml PATTERN *.json
        PATTERN tests EXCLUDE)
install(DIRECTORY ../docs DESTINATION ${CMAKE_INSTALL_DOCDIR} PATTERN __pycache__ EXCLUDE)
install(FILES ../README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})

configure_file(install_generated.cmake.in install_generated.cmake @ONLY)
install(CODE "set(program \"$<TARGET_FILE:hotkeyd>\")")
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/install_generated.cmake)
