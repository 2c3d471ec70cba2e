/* Files compiled into the binary by embed_files() in CMakeLists.txt. */
#pragma once

#include <stddef.h>

/* A table of these is sorted by name, and ends with an entry whose name is NULL. */
struct embedded_file {
    const char *name;
    const char *data; /* followed by a NUL */
    size_t size;
};
