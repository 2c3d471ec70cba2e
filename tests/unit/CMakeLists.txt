# Each test_*.c is one program. The folders mirror the source tree.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
foreach(source ${tests})
    string(REGEX REPLACE "\\.c$" "" name ${source})
    string(REPLACE "/" "_" name ${name})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE hookfleet_core PkgConfig::CMOCKA)
    add_test(NAME ${name} COMMAND ${name})
endforeach()

target_sources(dispatcher_lanes_test_simulation PRIVATE
    dispatcher/lanes/world.c dispatcher/backlog/tables.c)
target_sources(dispatcher_backlog_test_protocol PRIVATE
    dispatcher/backlog/fleet_model.c dispatcher/backlog/tables.c)
target_sources(dispatcher_order_test_simulation PRIVATE dispatcher/order/model.c)
