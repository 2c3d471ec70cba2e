/* A PostgreSQL connection, for one thread at a time. It connects when first used and again after a
 * failure, and keeps no session state, so it works through PgBouncer in transaction mode. Names in
 * SQL carry their schema. The server knows it as "hookfleet VERSION ROLE", by its thread's role.
 *
 * Every statement runs in a transaction, its own if the caller has begun none. Whatever the
 * database's defaults, that transaction is READ COMMITTED, is on the primary, and has a time limit
 * that the server enforces.
 *
 * Errors: ERROR_UNAVAILABLE if trying again may work, ERROR_CONFLICT for a unique violation,
 * ERROR_INVALID for a value or a row that PostgreSQL refuses, else ERROR_INTERNAL. */
#pragma once

#include "common/base/error.h"
#include "common/db/param.h"
#include "common/db/values.h"

typedef struct db db_t;

/* `timeout` is each statement's limit; 0 means none. A server that is silent for a second longer is
 * given up. So that a frozen process frees its locks, a transaction may idle for as long, but for
 * 10 s to a minute. SET LOCAL can shorten the first limit, and change the second. */
struct db *db_new(const char *url, int64_t timeout);
void db_free(struct db *db);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(db_t, db_free)

/* For a command that only shows what is there. */
void db_accept_standby(struct db *db);

/* Whether a server is there and takes connections, even if it would refuse this one. Waits for a
 * few seconds at most. */
bool db_server_is_up(const struct db *db);

/* Rises each time a connection is made. */
unsigned db_generation(const struct db *db);

/* Runs one statement. The caller clears the result. */
PGresult *db_query_params(struct db *db, const char *sql, const struct db_param *params,
                          size_t count, GError **error);
MUST_CHECK bool db_execute_params(struct db *db, const char *sql, const struct db_param *params,
                                  size_t count, GError **error);

/* For many bytes, which text would double. Read the result with db_get_binary(). */
PGresult *db_query_binary(struct db *db, const char *sql, const struct db_param *params,
                          size_t count, GError **error);

/* The first two with the parameters in line: db_query(db, error, "SELECT $1::int", db_int(1)). */
#define db_query(db, error, sql, ...) db_query_params(db, sql, DB_PARAMS(__VA_ARGS__), error)
#define db_execute(db, error, sql, ...) db_execute_params(db, sql, DB_PARAMS(__VA_ARGS__), error)
#define DB_PARAMS(...) \
    (struct db_param[]){{0}, __VA_ARGS__} + 1, \
        sizeof((struct db_param[]){{0}, __VA_ARGS__}) / sizeof(struct db_param) - 1

/* Runs several statements that take no parameters. */
MUST_CHECK bool db_script(struct db *db, const char *sql, GError **error);

/* Runs a COPY ... FROM STDIN on `data`. */
MUST_CHECK bool db_copy(struct db *db, const char *sql, struct span data, GError **error);

/* After db_begin(), call db_commit() or db_rollback(). If the connection breaks in between, every
 * statement fails until then. A commit that fails as unavailable may still have happened. */
MUST_CHECK bool db_begin(struct db *db, GError **error);
MUST_CHECK bool db_commit(struct db *db, GError **error);
void db_rollback(struct db *db);
