/* Carries the deliveries that the API makes from PostgreSQL to Kafka.
 *
 * A route commits a delivery and its outbox row together. Any replica then locks the row, produces
 * it, and deletes it once Kafka has it. If that replica dies, or Kafka does not answer, the row is
 * unlocked and taken again: a delivery can be produced twice, and never not at all. */
#pragma once

#include "common/db/db.h"
#include "common/kafka/writing/writer_thread.h"

struct outbox;

struct outbox *outbox_new(struct writer_thread *writer, const struct settings *settings);

/* Only after the writer has been stopped. */
void outbox_free(struct outbox *outbox);

/* Says that rows have been committed. Safe from any thread. */
void outbox_wake(struct outbox *outbox);

/* Returns when there may be rows to relay, or the process is stopping. */
void outbox_wait(struct outbox *outbox);

/* Relays one batch. Only PostgreSQL's failures are errors. */
MUST_CHECK bool outbox_relay(struct outbox *outbox, struct db *db, GError **error);
