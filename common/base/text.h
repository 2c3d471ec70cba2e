/* Rules for text that comes from outside. */
#pragma once

#include "common/base/error.h"
#include "common/base/span.h"

#define NAME_MAX_BYTES 255

/* Ids, types and accounts are 1 to 255 bytes of UTF-8 with no control character. `what` names the
 * value in the message. */
MUST_CHECK bool name_check(const char *what, struct span name, GError **error);

/* A copy that is safe on one line of a terminal: control characters are written as escapes, and
 * bad UTF-8 is replaced. The caller frees it. */
char *text_printable(struct span bytes);

/* A text file's content in UTF-8, without its byte order mark. The caller frees it. */
char *text_read_file(const char *path, GError **error);
