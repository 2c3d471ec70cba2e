# Each fuzz_*.c is one program. Other builds only compile them, which keeps them current and lets
# clang-tidy see them.
file(GLOB fuzzers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} fuzz_*.c)
if(NOT HOOKFLEET_FUZZ)
    add_library(fuzzer_objects OBJECT ${fuzzers})
    target_link_libraries(fuzzer_objects PRIVATE hookfleet_core)
    return()
endif()

# Only the parsers are instrumented, so that a short run is not mostly compiling.
set(parsers ${SOURCES})
list(FILTER parsers INCLUDE REGEX "/api/rules/|/bridge/(avro|config|rules)/|/inbox/(config|rules)/|/cli/emit/event_reader|/common/(base/|config/|crypto/|fields/|json/|rules/|selectors/|process/setting|kafka/topics|kafka/reading/checkpoint)")
set(records ${GENERATED_DIR}/proto/records.pb-c)
add_library(parsers STATIC ${parsers} ${records}.c ${records}.h)
target_include_directories(parsers PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(parsers SYSTEM PUBLIC ${GENERATED_DIR})
target_compile_definitions(parsers PUBLIC HOOKFLEET_VERSION="${PROJECT_VERSION}")
target_compile_options(parsers PUBLIC -O1 -fsanitize=fuzzer-no-link)
target_link_libraries(parsers PUBLIC PkgConfig::LIBS)

foreach(source ${fuzzers})
    string(REGEX REPLACE "\\.c$" "" name ${source})
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE parsers -fsanitize=fuzzer)
endforeach()
