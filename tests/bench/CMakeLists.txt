add_executable(bare EXCLUDE_FROM_ALL bare.c)
target_link_libraries(bare PRIVATE PkgConfig::LIBS)
