/* Reads a body that was sent with Content-Encoding: gzip. No I/O. */
#pragma once

#include "common/base/error.h"
#include "common/base/span.h"

/* `encoding` is the header's value, or NULL. */
bool gzip_is_named(const char *encoding);

/* Stops, with ERROR_TOO_LARGE, as soon as the result passes `limit`, so neither time nor memory
 * follows what the body would have grown to. The caller frees the result. */
GBytes *gzip_inflate(struct span packed, size_t limit, GError **error);
