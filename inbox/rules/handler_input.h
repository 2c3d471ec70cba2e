/* What a handler is told of an event, and the two forms in which it is told. No I/O. */
#pragma once

#include "common/base/json.h"
#include "inbox/config/source.h"

/* Text that does not apply is NULL. */
struct handler_input {
    const char *source;
    const char *id;
    const char *type;
    const char *subject;
    const char *origin;
    const char *state;
    bool advanced;
    const char *follow_up;
    int64_t attempt;
    int64_t received_at;
    const char *content_type;
    const char *headers; /* the sender's that are forwarded, as a JSON object */
    struct span body;
};

/* An SQL function's first argument. The caller frees it. */
json_object *handler_input_json(const struct handler_input *input);

/* A URL's "name: value" lines, which end with NULL. If the handler has a secret, one signature
 * covers the body and a second the Inbox- headers too. The caller frees the array. */
GPtrArray *handler_input_headers(const struct handler_input *input, const struct handler *handler,
                                 int64_t now, GError **error);
