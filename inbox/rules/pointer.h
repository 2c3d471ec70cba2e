/* Reads values at JSON pointers (RFC 6901) in one pass over a document, without building a tree.
 * No I/O. */
#pragma once

#include "common/base/text.h"

#define POINTER_MAX_DEPTH 16

struct pointer {
    const char *text;
    size_t depth;
    const char *steps[POINTER_MAX_DEPTH]; /* unescaped */
    char storage[];
};

/* The caller frees the result with g_free(). */
struct pointer *pointer_parse(const char *text, GError **error);

/* What stands at a pointer: a name (see name_check), which a number is by its text. */
struct pointer_target {
    const struct pointer *pointer; /* in; with NULL nothing is found */
    char name[NAME_MAX_BYTES + 1]; /* out; empty if the value is absent, null, "" or unusable */
    bool unusable;                 /* out; something is there, but not a name */
    size_t matched;                /* private: leading steps that the present place agrees with */
};

/* Fails if `document` is not JSON. Of two members with one name, the later wins. */
MUST_CHECK bool pointers_read(struct span document, struct pointer_target *targets, size_t count,
                              GError **error);
