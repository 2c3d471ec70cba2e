#include "common/db/db.h"

#include "common/base/clock.h"
#include "common/base/log.h"

#include <poll.h>

#define MAX_PARAMS 40

struct db {
    char *url;
    int64_t timeout;
    PGconn *connection;
    unsigned generation;
    bool in_transaction;
};

struct db *db_new(const char *url, int64_t timeout)
{
    struct db *db = g_new0(struct db, 1);
    db->url = g_strdup(url);
    db->timeout = timeout;
    return db;
}

void db_free(struct db *db)
{
    if (!db)
        return;
    PQfinish(db->connection);
    g_free(db->url);
    g_free(db);
}

unsigned db_generation(const struct db *db)
{
    return db->generation;
}

static void log_notice(void *unused G_GNUC_UNUSED, const char *message)
{
    log_debug("PostgreSQL: %s", message);
}

/* Reports libpq's last error and drops the connection. */
static bool connection_fail(struct db *db, GError **error)
{
    const char *message = PQerrorMessage(db->connection);
    error_report(error, ERROR_UNAVAILABLE, "%.*s", (int)strcspn(message, "\n"), message);
    g_clear_pointer(&db->connection, PQfinish);
    return false;
}

/* An idle connection has nothing to read, unless the server has closed it. */
static bool connection_is_stale(PGconn *connection)
{
    struct pollfd socket = {PQsocket(connection), POLLIN, 0};
    while (poll(&socket, 1, 0) > 0) {
        if (!PQconsumeInput(connection))
            return true;
    }
    return PQstatus(connection) != CONNECTION_OK;
}

static bool connection_ensure(struct db *db, GError **error)
{
    if (db->in_transaction)
        return db->connection || error_set(error, ERROR_UNAVAILABLE, "the connection was lost");
    if (db->connection && !connection_is_stale(db->connection))
        return true;

    /* The URL overrides what stands before it. */
    const char *names[] = {"connect_timeout",
                           "keepalives_idle",
                           "tcp_user_timeout",
                           "fallback_application_name",
                           "dbname",
                           "client_encoding",
                           NULL};
    const char *values[] = {"5", "10", "30000", "hookfleet", db->url, "UTF8", NULL};
    PQfinish(db->connection);
    db->connection = PQconnectdbParams(names, values, 1);
    if (PQstatus(db->connection) != CONNECTION_OK || PQsetnonblocking(db->connection, 1) != 0)
        return connection_fail(db, error);
    PQsetNoticeProcessor(db->connection, log_notice, NULL);
    db->generation++;
    return true;
}

/* Sends what is buffered and reads until a result is whole. */
static bool connection_wait(struct db *db, int64_t deadline, GError **error)
{
    for (;;) {
        int unsent = PQflush(db->connection);
        if (unsent < 0)
            return connection_fail(db, error);
        if (!unsent && !PQisBusy(db->connection))
            return true;
        int64_t left = deadline - clock_steady();
        if (left <= 0) {
            g_clear_pointer(&db->connection, PQfinish);
            return error_set(error, ERROR_UNAVAILABLE, "PostgreSQL did not answer within %g s",
                             (double)db->timeout / SECOND_MS);
        }
        struct pollfd socket = {PQsocket(db->connection), POLLIN | (unsent ? POLLOUT : 0), 0};
        if (poll(&socket, 1, (int)MIN(left, MINUTE_MS)) > 0 && !PQconsumeInput(db->connection))
            return connection_fail(db, error);
    }
}

static enum error_code code_of_state(const char *state)
{
    /* Connection, read-only standby, deadlock, resources, locks, shutdown, I/O. */
    static const char *const passing[] = {"08", "25006", "40", "53", "55P03", "57", "58"};
    if (!state)
        return ERROR_UNAVAILABLE;
    for (size_t i = 0; i < G_N_ELEMENTS(passing); i++) {
        if (g_str_has_prefix(state, passing[i]))
            return ERROR_UNAVAILABLE;
    }
    if (strcmp(state, "23505") == 0)
        return ERROR_CONFLICT;
    return g_str_has_prefix(state, "22") ? ERROR_INVALID : ERROR_INTERNAL;
}

/* Only the primary message is passed on, since the detail can quote a row. */
static void report_result(struct db *db, const PGresult *result, GError **error)
{
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    error_report(error, code_of_state(state), "%s", message ? message : "the connection was lost");
    /* After a failover the same address may lead to the new primary. */
    if (g_strcmp0(state, "25006") == 0)
        g_clear_pointer(&db->connection, PQfinish);
}

static bool send_copy(PGconn *connection, struct span input)
{
    return PQputCopyData(connection, input.data, (int)input.size) > 0 &&
           PQputCopyEnd(connection, NULL) > 0;
}

/* The last result of what was sent, which is the error if there was one. A COPY gets `input`. */
static PGresult *collect(struct db *db, struct span input, GError **error)
{
    int64_t deadline = db->timeout ? clock_steady() + db->timeout : INT64_MAX;
    g_autoptr(PGresult) last = NULL;
    for (;;) {
        if (!connection_wait(db, deadline, error))
            return NULL;
        PGresult *next = PQgetResult(db->connection);
        if (!next)
            break;
        PQclear(last);
        last = next;
        if (PQresultStatus(last) == PGRES_COPY_IN && !send_copy(db->connection, input)) {
            connection_fail(db, error);
            return NULL;
        }
    }
    if (PQresultStatus(last) == PGRES_COMMAND_OK || PQresultStatus(last) == PGRES_TUPLES_OK)
        return g_steal_pointer(&last);
    report_result(db, last, error);
    return NULL;
}

PGresult *db_query_params(struct db *db, const char *sql, const struct db_param *params,
                          size_t count, GError **error)
{
    g_assert(count <= MAX_PARAMS);
    const char *values[MAX_PARAMS];
    int sizes[MAX_PARAMS];
    int formats[MAX_PARAMS];
    for (size_t i = 0; i < count; i++) {
        values[i] = *params[i].text ? params[i].text : params[i].data;
        sizes[i] = (int)params[i].size;
        formats[i] = params[i].binary;
    }
    if (!connection_ensure(db, error))
        return NULL;
    if (PQsendQueryParams(db->connection, sql, (int)count, NULL, values, sizes, formats, 0))
        return collect(db, span_of(NULL, 0), error);
    connection_fail(db, error);
    return NULL;
}

bool db_execute_params(struct db *db, const char *sql, const struct db_param *params, size_t count,
                       GError **error)
{
    g_autoptr(PGresult) result = db_query_params(db, sql, params, count, error);
    return result != NULL;
}

bool db_copy(struct db *db, const char *sql, struct span data, GError **error)
{
    if (!connection_ensure(db, error))
        return false;
    if (!PQsendQuery(db->connection, sql))
        return connection_fail(db, error);
    g_autoptr(PGresult) result = collect(db, data, error);
    return result != NULL;
}

bool db_script(struct db *db, const char *sql, GError **error)
{
    return db_copy(db, sql, span_of(NULL, 0), error);
}

bool db_begin(struct db *db, GError **error)
{
    db->in_transaction = db_script(db, "BEGIN ISOLATION LEVEL READ COMMITTED", error);
    return db->in_transaction;
}

bool db_commit(struct db *db, GError **error)
{
    /* COMMIT of a failed transaction rolls back and reports success. */
    if (db->connection && PQtransactionStatus(db->connection) == PQTRANS_INERROR) {
        db_rollback(db);
        return error_set(error, ERROR_INTERNAL, "the transaction had already failed");
    }
    bool committed = db_script(db, "COMMIT", error);
    db->in_transaction = false;
    return committed;
}

void db_rollback(struct db *db)
{
    if (db->in_transaction && !db_script(db, "ROLLBACK", NULL))
        g_clear_pointer(&db->connection, PQfinish);
    db->in_transaction = false;
}
