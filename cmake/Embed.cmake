# Script behind embed_files(): writes FILES, which lie in BASE, to OUTPUT as a C table named SYMBOL.

set(entries "")
foreach(path ${FILES})
    file(RELATIVE_PATH name ${BASE} ${path})
    file(SIZE ${path} size)
    file(READ ${path} hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(APPEND entries "    {\"${name}\", \"${escaped}\", ${size}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"common/base/embedded.h\"\n\n"
    "const struct embedded_file ${SYMBOL}[] = {\n${entries}    {NULL, NULL, 0},\n};\n")
