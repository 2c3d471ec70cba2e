/* Notices, from the transaction that decides on one to the events topic.
 *
 * A row is marked before it is produced, and deleted once Kafka has it. If its sender dies in
 * between, another looks for it in the event log, and produces it again only if it is not there. */
#pragma once

#include "common/db/db.h"
#include "common/kafka/writing/writer_thread.h"

#include <json.h>

struct notice {
    const char *kind; /* the last word of its type */
    struct uuid webhook;
    const char *account; /* the webhook's */
    json_object *data;
};

/* Adds it for `operator_account`, and for the webhook's account if that listens. */
MUST_CHECK bool notices_add(struct db *db, const char *operator_account,
                            const struct notice *notice, GError **error);

/* Produces one batch, and waits for Kafka. Only PostgreSQL's failures are errors. */
MUST_CHECK bool notices_relay(struct db *db, struct writer_thread *writer, const char *topic,
                              GError **error);
