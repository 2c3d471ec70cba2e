/* What every fuzzer shares. Beyond not crashing, each asserts what must hold of any input. */
#pragma once

#include "common/base/span.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Declares the function that takes each input, as `bytes` and as `text` up to its first NUL. */
#define FUZZ \
    static void take(struct span bytes, const char *text); \
    int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) \
    { \
        g_autofree char *text = g_strndup((const char *)data, size); \
        take(span_of(data, size), text); \
        return 0; \
    } \
    static void take(struct span bytes G_GNUC_UNUSED, const char *text G_GNUC_UNUSED)

/* A call either succeeds or says why not. */
static inline bool explained(bool ok, GError **error)
{
    g_assert_true(ok == (*error == NULL));
    g_clear_error(error);
    return ok;
}
