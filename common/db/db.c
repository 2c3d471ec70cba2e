#include "common/db/db.h"

#include "common/base/clock.h"
#include "common/db/connection.h"

#include <inttypes.h>

/* The server is to give a statement up before we do, or it would keep working for nobody. */
#define GRACE_MS SECOND_MS

/* How every transaction opens. A session's settings would not survive PgBouncer, which can also
 * move a connection to another server between two transactions. */
enum opening {
    BEGIN,
    LIMIT_STATEMENTS,
    LIMIT_IDLING,
    ASK_IF_READ_ONLY,
    OPENING_COUNT
};

struct db {
    char *url;
    char *opening[OPENING_COUNT + 1];
    bool accepts_standby;
    struct connection connection;
    unsigned generation;
    bool in_transaction;
};

struct db *db_new(const char *url, int64_t timeout)
{
    struct db *db = g_new0(struct db, 1);
    db->url = g_strdup(url);
    db->connection.timeout = timeout ? timeout + GRACE_MS : 0;
    db->opening[BEGIN] = g_strdup("BEGIN ISOLATION LEVEL READ COMMITTED");
    db->opening[LIMIT_STATEMENTS] =
        g_strdup_printf("SET LOCAL statement_timeout = %" PRId64, MIN(timeout, INT32_MAX));
    db->opening[LIMIT_IDLING] =
        g_strdup_printf("SET LOCAL idle_in_transaction_session_timeout = %" PRId64,
                        CLAMP(timeout, 10 * SECOND_MS, MINUTE_MS));
    db->opening[ASK_IF_READ_ONLY] = g_strdup("SHOW transaction_read_only");
    return db;
}

void db_free(struct db *db)
{
    if (!db)
        return;
    connection_close(&db->connection);
    for (int i = 0; i < OPENING_COUNT; i++)
        g_free(db->opening[i]);
    g_free(db->url);
    g_free(db);
}

void db_accept_standby(struct db *db)
{
    db->accepts_standby = true;
}

bool db_server_is_up(const struct db *db)
{
    const char *names[] = {"dbname", "connect_timeout", NULL};
    const char *values[] = {db->url, "2", NULL};
    return PQpingParams(names, values, 1) == PQPING_OK;
}

unsigned db_generation(const struct db *db)
{
    return db->generation;
}

static PGresult *run_script(struct db *db, const char *sql, GError **error)
{
    return connection_run_script(&db->connection, sql, span_of(NULL, 0), error);
}

/* No timeout ends a commit, so one that we gave up on still has its connection. Cancelling it would
 * show others a change that the standby lacks. What we can do is to add no more of them. */
static bool check_commits_flow(struct db *db, GError **error)
{
    g_autoptr(PGresult) stuck = run_script(
        db,
        "SELECT wait_event FROM pg_stat_activity WHERE state = 'active' AND query = 'COMMIT'"
        " AND datname = current_database() AND application_name = current_setting('application_name')"
        " AND query_start < now() - interval '2 s' LIMIT 1",
        error);
    if (!stuck)
        return false;
    if (PQntuples(stuck) > 0)
        return error_set(error, ERROR_UNAVAILABLE, "an earlier commit still waits for %s",
                         g_strcmp0(db_get_text(stuck, 0, 0), "SyncRep") == 0
                             ? "a synchronous standby"
                             : "the server");
    db->connection.was_silent = false;
    return true;
}

static bool ensure_connection(struct db *db, GError **error)
{
    if (db->in_transaction)
        return db->connection.link ||
               error_set(error, ERROR_UNAVAILABLE, "the connection was lost");
    if (!connection_is_alive(&db->connection)) {
        if (!connection_open(&db->connection, db->url, !db->accepts_standby, error))
            return false;
        db->generation++;
    }
    return !db->connection.was_silent || check_commits_flow(db, error);
}

/* Closes the connection, since after a failover the same address may lead to the new primary. */
static bool check_primary(struct db *db, const PGresult *read_only, GError **error)
{
    if (db->accepts_standby || g_strcmp0(db_get_text(read_only, 0, 0), "off") == 0)
        return true;
    connection_close(&db->connection);
    return error_set(error, ERROR_UNAVAILABLE,
                     "the server is not the primary: it is a standby, or has been set read-only");
}

static void end_transaction(struct db *db)
{
    db->in_transaction = false;
    if (!db->connection.link || PQtransactionStatus(db->connection.link) == PQTRANS_IDLE)
        return;
    g_autoptr(PGresult) ended = run_script(db, "ROLLBACK", NULL);
    if (!ended)
        connection_close(&db->connection);
}

/* In a transaction of its own, and still in one round trip. */
static PGresult *query_alone(struct db *db, const struct statement *statement, GError **error)
{
    enum {
        OWN = OPENING_COUNT,
        COMMIT,
        COUNT
    };
    struct statement statements[COUNT] = {[OWN] = *statement, [COMMIT] = {.sql = "COMMIT"}};
    for (int i = 0; i < OPENING_COUNT; i++)
        statements[i].sql = db->opening[i];
    PGresult *results[COUNT];
    g_autoptr(GError) failure = NULL;
    bool has_run = connection_run(&db->connection, statements, COUNT, results, &failure);
    end_transaction(db);

    /* A standby explains whatever else went wrong. */
    PGresult *own = NULL;
    if (PQntuples(results[ASK_IF_READ_ONLY]) == 0 ||
        check_primary(db, results[ASK_IF_READ_ONLY], error)) {
        if (has_run)
            own = g_steal_pointer(&results[OWN]);
        else
            g_propagate_error(error, g_steal_pointer(&failure));
    }
    for (int i = 0; i < COUNT; i++)
        PQclear(results[i]);
    return own;
}

static PGresult *query(struct db *db, const struct statement *statement, GError **error)
{
    if (!ensure_connection(db, error))
        return NULL;
    if (!db->in_transaction)
        return query_alone(db, statement, error);
    g_autoptr(PGresult) result = NULL;
    return connection_run(&db->connection, statement, 1, &result, error) ? g_steal_pointer(&result)
                                                                         : NULL;
}

PGresult *db_query_params(struct db *db, const char *sql, const struct db_param *params,
                          size_t count, GError **error)
{
    return query(db, &(struct statement){sql, params, count, .wants_binary = false}, error);
}

PGresult *db_query_binary(struct db *db, const char *sql, const struct db_param *params,
                          size_t count, GError **error)
{
    return query(db, &(struct statement){sql, params, count, .wants_binary = true}, error);
}

bool db_execute_params(struct db *db, const char *sql, const struct db_param *params, size_t count,
                       GError **error)
{
    g_autoptr(PGresult) result = db_query_params(db, sql, params, count, error);
    return result != NULL;
}

static bool copy_in_transaction(struct db *db, const char *sql, struct span data, GError **error)
{
    g_autoptr(PGresult) result = ensure_connection(db, error)
                                     ? connection_run_script(&db->connection, sql, data, error)
                                     : NULL;
    return result != NULL;
}

bool db_copy(struct db *db, const char *sql, struct span data, GError **error)
{
    if (db->in_transaction)
        return copy_in_transaction(db, sql, data, error);
    if (db_begin(db, error) && copy_in_transaction(db, sql, data, error))
        return db_commit(db, error);
    db_rollback(db);
    return false;
}

bool db_script(struct db *db, const char *sql, GError **error)
{
    return db_copy(db, sql, span_of(NULL, 0), error);
}

bool db_begin(struct db *db, GError **error)
{
    if (!ensure_connection(db, error))
        return false;
    g_autofree char *opening = g_strjoinv(";", db->opening);
    g_autoptr(PGresult) read_only = run_script(db, opening, error);
    db->in_transaction = read_only && check_primary(db, read_only, error);
    if (!db->in_transaction)
        end_transaction(db);
    return db->in_transaction;
}

bool db_commit(struct db *db, GError **error)
{
    /* COMMIT of a failed transaction rolls back and reports success. */
    bool committed =
        db->connection.link && PQtransactionStatus(db->connection.link) == PQTRANS_INERROR
            ? error_set(error, ERROR_INTERNAL, "the transaction had already failed")
            : copy_in_transaction(db, "COMMIT", span_of(NULL, 0), error);
    end_transaction(db);
    return committed;
}

void db_rollback(struct db *db)
{
    end_transaction(db);
}
