/* Writes the deliveries that the API makes for a webhook, many to a statement: their bodies, their
 * rows in history and their rows in the outbox or, for an ordered webhook, in its lines. */
#pragma once

#include "api/store/webhooks.h"
#include "common/db/array.h"

/* The one reason with which history keeps the event for a webhook that has a template. */
#define REASON_UNSHAPED "oversized"

struct new_delivery {
    struct uuid id; /* from queue_next_id() */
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

#define QUEUE_COLUMNS 10

/* Zero it to begin with. */
typedef struct queue {
    struct call *call;
    const struct webhook_state *webhook;
    int64_t now;
    unsigned ids;
    struct db_array columns[QUEUE_COLUMNS]; /* of the deliveries that are not written yet */
    size_t bytes;                           /* in them; while it is 0 they do not exist */
} queue_t;

void queue_clear(struct queue *queue);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(queue_t, queue_clear)

/* The webhook must be locked. Notes the time, and makes sure that its day can be written to. */
MUST_CHECK bool queue_open(struct queue *queue, struct call *call,
                           const struct webhook_state *webhook, GError **error);

/* Each is higher than the one before, so history has them in their order. */
struct uuid queue_next_id(struct queue *queue);

/* Sets the line of a delivery that is no resend. `logged` is its event's id in the log, or NULL. */
MUST_CHECK bool queue_choose_line(struct call *call, const struct webhook *webhook,
                                  const struct uuid *logged, struct new_delivery *delivery,
                                  GError **error);

/* Call queue_flush() after the last delivery has been added. */
MUST_CHECK bool queue_add(struct queue *queue, const struct new_delivery *delivery, GError **error);
MUST_CHECK bool queue_flush(struct queue *queue, GError **error);
