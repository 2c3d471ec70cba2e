# Sources made at build time. Each function adds its output to GENERATED_SOURCES.

set(GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${GENERATED_DIR})
find_program(PROTOC_C NAMES protoc-c protoc REQUIRED)

# proto/NAME.proto becomes "proto/NAME.pb-c.h".
function(compile_protos)
    foreach(proto ${ARGN})
        string(REGEX REPLACE "\\.proto$" ".pb-c" stem ${GENERATED_DIR}/${proto})
        add_custom_command(OUTPUT ${stem}.c ${stem}.h
            COMMAND ${PROTOC_C} --c_out=${GENERATED_DIR} ${proto}
            WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
            DEPENDS ${proto})
        list(APPEND GENERATED_SOURCES ${stem}.c)
    endforeach()
    set(GENERATED_SOURCES ${GENERATED_SOURCES} PARENT_SCOPE)
endfunction()

# Defines `const struct embedded_file SYMBOL[]` (common/base/embedded.h) from the matching files,
# those in subfolders too. Each is named by its path below the pattern's folder.
function(embed_files symbol pattern)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${pattern})
    get_filename_component(base ${PROJECT_SOURCE_DIR}/${pattern} DIRECTORY)
    set(output ${GENERATED_DIR}/${symbol}.c)
    set(script ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
    add_custom_command(OUTPUT ${output}
        COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} -DBASE=${base} "-DFILES=${files}"
            -DOUTPUT=${output} -P ${script}
        DEPENDS ${files} ${script}
        VERBATIM)
    set(GENERATED_SOURCES ${GENERATED_SOURCES} ${output} PARENT_SCOPE)
endfunction()
