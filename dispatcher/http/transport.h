/* Makes attempts, many at once, on the event loop. An attempt resolves its host and then tries the
 * allowed addresses in turn until its request has been sent to one, all within one deadline. It
 * always ends with a response, which says what went wrong if anything did. */
#pragma once

#include "common/process/loop.h"
#include "common/process/settings.h"
#include "dispatcher/http/exchange.h"

struct transport_options {
    /* Called from the loop, and never from within a call to the transport. */
    void (*responded)(void *context, void *tag, const struct response *response);
    struct callback settled; /* after each round of those */
    void *context;
};

struct transport;
struct transport *transport_new(uv_loop_t *loop, const struct settings *settings,
                                const struct transport_options *options, GError **error);

/* Ends the attempts in flight, as faults on our side. */
void transport_free(struct transport *transport);

/* The endpoint and the delivery must last until `responded` has been called with `tag`. */
void transport_post(struct transport *transport, const struct endpoint *endpoint,
                    const delivery_t *delivery, void *tag);

/* One request that is only part of an attempt. It is answered as `responded` would be, but to
 * `answered`, which may send again. `deadline` is on the steady clock. */
typedef void transport_answer(void *tag, const struct response *response);
void transport_send(struct transport *transport, const struct post *post, int64_t deadline,
                    transport_answer *answered, void *tag);

/* Answers `tag` with a fault on our side, without making an attempt. `why` is copied. */
void transport_refuse(struct transport *transport, const char *why, void *tag);

/* Sets the posts made so far going. */
void transport_flush(struct transport *transport);

/* Microseconds spent on requests so far. */
int64_t transport_work_us(const struct transport *transport);
