/* A view of bytes that someone else owns. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

struct span {
    const char *data; /* NULL means absent; not NUL-terminated */
    size_t size;
};

static inline struct span span_of(const void *data, size_t size)
{
    return (struct span){data, size};
}

static inline struct span span_of_text(const char *text)
{
    return (struct span){text, text ? strlen(text) : 0};
}

/* Empty bytes give an empty span, not an absent one. */
static inline struct span span_of_bytes(GBytes *bytes)
{
    size_t size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    return (struct span){bytes && !data ? "" : data, size};
}

static inline bool span_equal(struct span a, struct span b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}
