# Script behind embed_files(): writes FILES to OUTPUT as a C table named SYMBOL.

set(entries "")
foreach(path ${FILES})
    get_filename_component(name ${path} NAME)
    file(SIZE ${path} size)
    file(READ ${path} hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(APPEND entries "    {\"${name}\", \"${escaped}\", ${size}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"common/base/embedded.h\"\n\n"
    "const struct embedded_file ${SYMBOL}[] = {\n${entries}    {NULL, NULL, 0},\n};\n")
