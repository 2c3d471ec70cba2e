/* Carries a round (round.h) out in PostgreSQL. Blocks. */
#pragma once

#include "common/db/db.h"
#include "dispatcher/backlog/round.h"

/* Zero it to begin with. */
struct backlog_store {
    char *snapshot;  /* in which the summaries were last read */
    PGresult *pages; /* which the last round's records point into */
};

/* Fills in what the round finds. After a failure, the next must ask for every summary. */
MUST_CHECK bool backlog_store_run(struct backlog_store *store, struct db *db, struct round *round,
                                  GError **error);

/* Frees the last round's records. */
void backlog_store_end_round(struct backlog_store *store);
void backlog_store_clear(struct backlog_store *store);
