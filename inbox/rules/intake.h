/* All that the inbox decides about one request to a source: a refusal, the answer to a handshake,
 * or the events to store. The server and `inbox check` share it. No I/O: time is an argument. */
#pragma once

#include "inbox/rules/arrival.h"
#include "inbox/rules/authenticity.h"
#include "inbox/rules/refusal.h"

#define INTAKE_MAX_ITEMS 10000

/* The answer once the events are stored. */
struct receipt {
    const char *content_type;
    const char *body;
};

typedef struct intake {
    enum refusal refusal;
    char *detail; /* of a refusal, where there is more to say than its kind's words */
    struct verification verification;
    char *challenge; /* to send back, for a handshake; else NULL */

    struct receipt receipt;
    struct arrival *arrivals; /* they borrow from this and from the request */
    size_t count;
    GBytes *decoded; /* the body, if it was compressed or a form */
    char *headers;
} intake_t;

void intake_read(struct intake *intake, const struct source *source,
                 const struct sender_request *request, int64_t now);
void intake_clear(struct intake *intake);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(intake_t, intake_clear)

/* Why it was refused. */
const char *intake_words(const struct intake *intake);

/* The memory that it takes until it is stored, beside the request's own. */
size_t intake_size(const struct intake *intake);
