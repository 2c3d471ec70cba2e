cmake_minimum_required(VERSION 3.22)
project(hookfleet VERSION 0.2.0 LANGUAGES C)

option(HOOKFLEET_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(HOOKFLEET_FUZZ "Build the fuzzers; needs Clang and HOOKFLEET_SANITIZE" OFF)
option(HOOKFLEET_TESTS "Build the unit tests" ${HOOKFLEET_SANITIZE})

if(NOT CMAKE_BUILD_TYPE AND NOT HOOKFLEET_SANITIZE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes
    -Wvla -Werror -fstack-protector-strong -fno-omit-frame-pointer)
if(HOOKFLEET_SANITIZE)
    add_compile_options(-g -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBS REQUIRED IMPORTED_TARGET
    rdkafka>=2.0.2 libcurl>=7.88 openssl>=3.0 libpq libprotobuf-c libuv libcares libmicrohttpd
    json-c yajl zlib glib-2.0>=2.72)
find_library(CSV_LIBRARY csv REQUIRED)

include(cmake/Generate.cmake)
compile_protos(proto/event.proto proto/otlp.proto proto/records.proto)
embed_files(fleet_migrations common/db/migrations/*.sql)
embed_files(inbox_migrations inbox/migrations/*.sql)
embed_files(api_spec proto/openapi.yaml)
embed_files(console_files api/console/*)

file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS
    common/*.c producer/*.c dispatcher/*.c scheduler/*.c recorder/*.c api/*.c bridge/*.c inbox/*.c
    cli/*.c)
list(FILTER SOURCES EXCLUDE REGEX "/cli/main\\.c$")

add_library(hookfleet_core STATIC ${SOURCES} ${GENERATED_SOURCES})
target_include_directories(hookfleet_core PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(hookfleet_core SYSTEM PUBLIC ${GENERATED_DIR})
target_compile_definitions(hookfleet_core PUBLIC HOOKFLEET_VERSION="${PROJECT_VERSION}")
target_link_libraries(hookfleet_core PUBLIC PkgConfig::LIBS ${CSV_LIBRARY} Threads::Threads m)

add_executable(hookfleet cli/main.c)
target_link_libraries(hookfleet PRIVATE hookfleet_core)
# glibc's allocator costs the dispatcher a tenth of its time, and fragments the recorder's memory.
if(NOT HOOKFLEET_SANITIZE)
    pkg_check_modules(JEMALLOC REQUIRED jemalloc)
    target_link_libraries(hookfleet PRIVATE
        -Wl,--push-state,--no-as-needed ${JEMALLOC_LDFLAGS} -Wl,--pop-state)
endif()
include(cmake/Install.cmake)
add_subdirectory(tests/bench)

if(HOOKFLEET_TESTS)
    enable_testing()
    add_subdirectory(tests/unit)
    add_subdirectory(tests/fuzz)
endif()
