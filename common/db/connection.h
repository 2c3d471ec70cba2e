/* The wire under db.h: one libpq connection that is never waited on past a deadline. For db.c only.
 *
 * A function here fails in one of two ways. If PostgreSQL refused a statement, the connection stays
 * open. If it broke or stayed silent, the connection is closed, and the error is
 * ERROR_UNAVAILABLE. */
#pragma once

#include "common/base/error.h"
#include "common/db/param.h"
#include "common/db/values.h"

struct connection {
    PGconn *link;    /* NULL while closed */
    int64_t timeout; /* with one exchange; 0 means no end */
    bool was_silent; /* set when timeout runs out */
};

struct statement {
    const char *sql;
    const struct db_param *params;
    size_t count;
    bool wants_binary; /* results */
};

/* With `seeks_primary`, a URL that lists several hosts leads to the one that takes writes. */
MUST_CHECK bool connection_open(struct connection *connection, const char *url, bool seeks_primary,
                                GError **error);
void connection_close(struct connection *connection);

/* Whether an idle connection can be used: it is open, and the server has not closed it. */
bool connection_is_alive(const struct connection *connection);

/* Runs the statements in one round trip, up to the first that fails. Whatever the outcome, the
 * caller clears each of `results`, where those that never came are NULL. */
MUST_CHECK bool connection_run(struct connection *connection, const struct statement *statements,
                               size_t count, PGresult **results, GError **error);

/* Runs statements that take no parameters, and gives the last one's result. A COPY gets `input`. */
PGresult *connection_run_script(struct connection *connection, const char *sql, struct span input,
                                GError **error);
