/* An HTTP request that someone saved in a file: its request line, its headers, an empty line and
 * its body. The head's lines may end in CRLF or LF. No I/O. */
#pragma once

#include "inbox/rules/authenticity.h"

typedef struct capture {
    struct sender_request request; /* borrows its body from the text */
    char *path;
    bool has_length; /* without a Content-Length, the body is all the rest of the text */
    char *method;
    char *query;
    GHashTable *headers;
} capture_t;

/* An error quotes nothing from the text, which may hold a secret. */
struct capture *capture_parse(struct span text, GError **error);
void capture_free(struct capture *capture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(capture_t, capture_free)
