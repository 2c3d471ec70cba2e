/* Whether a request is its source's sender's: by a signature, a token, or Twilio's scheme. No I/O:
 * time is an argument. */
#pragma once

#include "inbox/config/source.h"

/* A request as it came, from the server or from a file. All is borrowed. */
struct sender_request {
    const char *method;
    const char *query; /* as sent; NULL if there is none */
    struct span body;
    header_getter header;
    void *header_context;
};

/* NULL if it is absent, or `name` is NULL. */
static inline const char *sender_header(const struct sender_request *request, const char *name)
{
    return name ? request->header(request->header_context, name) : NULL;
}

struct authenticity {
    struct verification verification; /* the best of the source's verifiers' */
    const char *id_header;            /* the one that this signature covers, or NULL */
    bool is_form;                     /* what was signed is the body's fields, not its bytes */
};

/* `body` stands in for the request's own, which may be compressed. */
struct authenticity authenticity_of(const struct source *source,
                                    const struct sender_request *request, struct span body,
                                    int64_t now);

/* In a time that tells nothing of the secret, not even its length. */
bool secret_equals(const char *secret, const char *given);
