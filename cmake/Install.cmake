# `cmake --install`, and the Debian package: `cpack` in the build folder.
include(GNUInstallDirs)

set(STAGED ${PROJECT_BINARY_DIR}/staged)
set(PACKAGING ${PROJECT_SOURCE_DIR}/packaging)
file(MAKE_DIRECTORY ${STAGED})

install(TARGETS hookfleet)
install(CODE "
    set(SOURCE \"${PROJECT_SOURCE_DIR}\")
    set(DESTINATION \"${CMAKE_INSTALL_DOCDIR}\")
    cmake_path(ABSOLUTE_PATH DESTINATION BASE_DIRECTORY \"\${CMAKE_INSTALL_PREFIX}\")
    include(\"${PROJECT_SOURCE_DIR}/cmake/InstallManual.cmake\")")
install(FILES proto/event.proto packaging/hookfleet.env
    DESTINATION ${CMAKE_INSTALL_DATADIR}/hookfleet)
install(DIRECTORY charts/hookfleet/files/ DESTINATION ${CMAKE_INSTALL_DATADIR}/hookfleet
    PATTERN test.sh EXCLUDE)

# Made while installing: the page from the binary's own --help, and the units for the prefix that
# is chosen then.
install(CODE "
    execute_process(COMMAND sh \"${PACKAGING}/man/generate.sh\" \"$<TARGET_FILE:hookfleet>\"
        OUTPUT_FILE \"${STAGED}/hookfleet.1\" COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND gzip -9nf \"${STAGED}/hookfleet.1\" COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${STAGED}/hookfleet.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

foreach(unit hookfleet.service hookfleet@.service)
    install(CODE "
        set(BINDIR \"${CMAKE_INSTALL_BINDIR}\")
        cmake_path(ABSOLUTE_PATH BINDIR BASE_DIRECTORY \"\${CMAKE_INSTALL_PREFIX}\")
        configure_file(\"${PACKAGING}/systemd/${unit}\" \"${STAGED}/${unit}\" @ONLY)")
    install(FILES ${STAGED}/${unit} DESTINATION lib/systemd/system)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The hookfleet project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "webhook delivery fleet on Kafka and PostgreSQL")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Signs the events on a Kafka topic, posts them to every subscribed endpoint,
retries them and keeps their history. Its inbox receives webhooks.")
set(CPACK_STRIP_FILES ON)
# With a DESTDIR, installing sees /usr as the prefix and not the staging folder.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, passwd, libcurl4 (>= 7.88), librdkafka1 (>= 2.0.2)")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "krb5-user, libsasl2-modules-gssapi-mit")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA
    ${PACKAGING}/debian/postinst ${PACKAGING}/debian/prerm ${PACKAGING}/debian/postrm)
include(CPack)
