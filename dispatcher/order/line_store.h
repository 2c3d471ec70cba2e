/* Carries a round (line_round.h) out in PostgreSQL. Blocks. */
#pragma once

#include "common/db/db.h"
#include "dispatcher/order/line_round.h"

/* Zero all but `holder` to begin with. */
struct line_store {
    struct uuid holder; /* names this process in its leases */
    char *snapshot;     /* in which the news were last read */
    PGresult *answers;  /* which the last round's records point into */
};

/* Fills in what the round finds. After a failure, the next must ask for all news. */
MUST_CHECK bool line_store_run(struct line_store *store, struct db *db, struct line_round *round,
                               GError **error);

/* Frees the last round's records. */
void line_store_end_round(struct line_store *store);
void line_store_clear(struct line_store *store);
