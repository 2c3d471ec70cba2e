/* A JSON Pointer (RFC 6901), such as /data/id. pointer_set.h reads the values at them. */
#pragma once

#include "common/base/error.h"

#define POINTER_MAX_DEPTH 16

struct pointer {
    const char *text;
    size_t depth;                         /* 0 for "", which is the whole document */
    const char *steps[POINTER_MAX_DEPTH]; /* unescaped */
    char storage[];
};

/* An error reads on from the name of what holds the text. The caller frees the result with
 * g_free(). */
struct pointer *pointer_parse(const char *text, GError **error);
