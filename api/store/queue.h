/* Writes a delivery that the API makes: its body, its row in history and its row in the outbox or,
 * for an ordered webhook, in its line. */
#pragma once

#include "api/store/webhooks.h"

/* The one reason with which history keeps the event for a webhook that has a template. */
#define REASON_UNSHAPED "oversized"

struct new_delivery {
    struct uuid id; /* its time must be one that queue_open() gave */
    const char *event_id;
    const char *event_type;
    const char *content_type;
    struct span body;
    const char *attributes;       /* may be NULL */
    const struct uuid *resend_of; /* may be NULL */

    /* NULL to send the body as it is. Else it is an event's, for this one's template if it has one.
     * A delivery whose template gives no result is written as failed. */
    const struct webhook *shaper;
    int64_t line; /* for an ordered webhook; a resend takes its original's */
};

/* A 409 unless the webhook can be sent to. */
MUST_CHECK bool queue_check_enabled(const struct webhook_state *webhook, GError **error);

/* Gives the time, and makes sure that its day can be written to. */
MUST_CHECK bool queue_open(struct call *call, int64_t *now, GError **error);

/* Sets the line of a delivery that is no resend. `logged` is its event's id in the log, or NULL. */
MUST_CHECK bool queue_choose_line(struct call *call, const struct webhook *webhook,
                                  const struct uuid *logged, struct new_delivery *delivery,
                                  GError **error);

/* The webhook must be locked. */
MUST_CHECK bool queue_add(struct call *call, const struct webhook_state *webhook,
                          const struct new_delivery *delivery, GError **error);
