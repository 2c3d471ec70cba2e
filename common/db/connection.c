#include "common/db/connection.h"

#include "common/base/clock.h"
#include "common/base/log.h"

#include <poll.h>

#define MAX_PARAMS 64
#define COPY_BYTES ((size_t)64 * 1024)

static void log_notice(void *unused G_GNUC_UNUSED, const char *message)
{
    log_debug("PostgreSQL: %s", message);
}

void connection_close(struct connection *connection)
{
    g_clear_pointer(&connection->link, PQfinish);
}

/* Reports libpq's last error and closes the connection. */
static bool fail(struct connection *connection, GError **error)
{
    const char *message = PQerrorMessage(connection->link);
    error_report(error, ERROR_UNAVAILABLE, "%.*s", (int)strcspn(message, "\n"), message);
    connection_close(connection);
    return false;
}

static bool names_one_host(const char *url)
{
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    bool is_one = false;
    for (const PQconninfoOption *option = options; option && option->keyword; option++) {
        if (option->val && g_str_has_prefix(option->keyword, "host"))
            is_one = !strchr(option->val, ',');
    }
    PQconninfoFree(options);
    return is_one;
}

bool connection_open(struct connection *connection, const char *url, bool seeks_primary,
                     GError **error)
{
    g_autofree char *application =
        g_strconcat("hookfleet " HOOKFLEET_VERSION " ", log_role(), NULL);
    /* libpq judges a server by its greeting, and PgBouncer goes on repeating the greeting of a
     * standby that has since been promoted. So it judges only where it has a choice. */
    const char *wanted = seeks_primary && !names_one_host(url) ? "read-write" : NULL;

    /* The URL overrides what stands before it. */
    const char *names[] = {
        "connect_timeout",      "keepalives_idle", "tcp_user_timeout", "fallback_application_name",
        "target_session_attrs", "dbname",          "client_encoding",  NULL};
    const char *values[] = {"5", "10", "30000", application, wanted, url, "UTF8", NULL};
    connection_close(connection);
    connection->link = PQconnectdbParams(names, values, 1);
    if (PQstatus(connection->link) != CONNECTION_OK || PQsetnonblocking(connection->link, 1) != 0)
        return fail(connection, error);
    PQsetNoticeProcessor(connection->link, log_notice, NULL);
    return true;
}

/* An idle connection has nothing to read, unless the server has closed it. */
bool connection_is_alive(const struct connection *connection)
{
    if (!connection->link)
        return false;
    struct pollfd socket = {PQsocket(connection->link), POLLIN, 0};
    while (poll(&socket, 1, 0) > 0) {
        if (!PQconsumeInput(connection->link))
            return false;
    }
    return PQstatus(connection->link) == CONNECTION_OK;
}

static int64_t deadline_of(const struct connection *connection)
{
    return connection->timeout ? clock_steady() + connection->timeout : INT64_MAX;
}

/* Sends what is buffered and reads until a result is whole. */
static bool await_result(struct connection *connection, int64_t deadline, GError **error)
{
    for (;;) {
        int unsent = PQflush(connection->link);
        if (unsent < 0 || PQstatus(connection->link) != CONNECTION_OK)
            return fail(connection, error);
        if (!unsent && !PQisBusy(connection->link))
            return true;
        int64_t left = deadline - clock_steady();
        if (left <= 0) {
            connection_close(connection);
            connection->was_silent = true;
            return error_set(error, ERROR_UNAVAILABLE, "PostgreSQL did not answer within %g s",
                             (double)connection->timeout / SECOND_MS);
        }
        struct pollfd socket = {PQsocket(connection->link), POLLIN | (unsent ? POLLOUT : 0), 0};
        if (poll(&socket, 1, (int)MIN(left, MINUTE_MS)) > 0 && !PQconsumeInput(connection->link))
            return fail(connection, error);
    }
}

/* The server reads each message whole, so a small one stays in its cache. */
static bool send_copy(PGconn *link, struct span input)
{
    for (size_t sent = 0; sent < input.size; sent += COPY_BYTES) {
        if (PQputCopyData(link, input.data + sent, (int)MIN(input.size - sent, COPY_BYTES)) <= 0)
            return false;
    }
    return PQputCopyEnd(link, NULL) > 0;
}

/* The last result of the next thing that was sent, which is the error if there was one. */
static PGresult *collect(struct connection *connection, struct span input, int64_t deadline,
                         GError **error)
{
    g_autoptr(PGresult) last = NULL;
    while (await_result(connection, deadline, error)) {
        PGresult *next = PQgetResult(connection->link);
        if (!next && last)
            return g_steal_pointer(&last);
        if (PQresultStatus(next) == PGRES_PIPELINE_SYNC)
            return next;
        PQclear(last);
        last = next;
        if (!last ||
            (PQresultStatus(last) == PGRES_COPY_IN && !send_copy(connection->link, input))) {
            fail(connection, error);
            break;
        }
    }
    return NULL;
}

static enum error_code code_of_state(const char *state)
{
    /* The first that fits counts. */
    static const struct {
        const char *prefix;
        enum error_code code;
    } classes[] = {
        {"08", ERROR_UNAVAILABLE},    /* the connection */
        {"22", ERROR_INVALID},        /* a value */
        {"23505", ERROR_CONFLICT},    /* a unique key */
        {"23", ERROR_INVALID},        /* any other constraint */
        {"25006", ERROR_UNAVAILABLE}, /* read-only */
        {"25P03", ERROR_UNAVAILABLE}, /* idle for too long */
        {"40", ERROR_UNAVAILABLE},    /* a deadlock */
        {"53", ERROR_UNAVAILABLE},    /* disk, memory or connections */
        {"54", ERROR_INVALID},        /* a value too large for an index */
        {"55P03", ERROR_UNAVAILABLE}, /* a lock */
        {"57", ERROR_UNAVAILABLE},    /* a timeout or a shutdown */
        {"58", ERROR_UNAVAILABLE},    /* I/O */
        {"P0001", ERROR_INVALID},     /* a trigger's objection */
    };
    for (size_t i = 0; state && i < G_N_ELEMENTS(classes); i++) {
        if (g_str_has_prefix(state, classes[i].prefix))
            return classes[i].code;
    }
    return state ? ERROR_INTERNAL : ERROR_UNAVAILABLE;
}

/* Only the primary message is passed on, since the detail can quote a row. */
static bool check_result(const PGresult *result, GError **error)
{
    if (PQresultStatus(result) == PGRES_COMMAND_OK || PQresultStatus(result) == PGRES_TUPLES_OK)
        return true;
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    return error_set(error, code_of_state(PQresultErrorField(result, PG_DIAG_SQLSTATE)), "%s",
                     message ? message : "the connection was lost");
}

static bool send_statement(PGconn *link, const struct statement *statement)
{
    g_assert(statement->count <= MAX_PARAMS);
    const char *values[MAX_PARAMS];
    int sizes[MAX_PARAMS];
    int formats[MAX_PARAMS];
    for (size_t i = 0; i < statement->count; i++) {
        const struct db_param *param = &statement->params[i];
        values[i] = *param->text ? param->text : param->data;
        sizes[i] = (int)param->size;
        formats[i] = param->binary;
    }
    return PQsendQueryParams(link, statement->sql, (int)statement->count, NULL, values, sizes,
                             formats, statement->wants_binary);
}

static bool send_pipeline(PGconn *link, const struct statement *statements, size_t count)
{
    bool sent = PQenterPipelineMode(link);
    for (size_t i = 0; sent && i < count; i++)
        sent = send_statement(link, &statements[i]);
    return sent && PQpipelineSync(link);
}

static bool collect_pipeline(struct connection *connection, size_t count, PGresult **results,
                             GError **error)
{
    int64_t deadline = deadline_of(connection);
    for (size_t i = 0; i < count; i++) {
        if (!(results[i] = collect(connection, span_of(NULL, 0), deadline, error)))
            return false;
    }
    g_autoptr(PGresult) end = collect(connection, span_of(NULL, 0), deadline, error);
    return end && (PQexitPipelineMode(connection->link) || fail(connection, error));
}

bool connection_run(struct connection *connection, const struct statement *statements, size_t count,
                    PGresult **results, GError **error)
{
    for (size_t i = 0; i < count; i++)
        results[i] = NULL;
    if (!send_pipeline(connection->link, statements, count))
        return fail(connection, error);
    bool succeeded = collect_pipeline(connection, count, results, error);
    for (size_t i = 0; succeeded && i < count; i++)
        succeeded = check_result(results[i], error);
    return succeeded;
}

PGresult *connection_run_script(struct connection *connection, const char *sql, struct span input,
                                GError **error)
{
    if (!PQsendQuery(connection->link, sql)) {
        fail(connection, error);
        return NULL;
    }
    g_autoptr(PGresult) last = collect(connection, input, deadline_of(connection), error);
    return last && check_result(last, error) ? g_steal_pointer(&last) : NULL;
}
