/* /v1/accounts: the operator's customers. */
#include "api/routes/routes.h"

#include "api/auth.h"
#include "api/page.h"
#include "api/query.h"

#define DEFAULT_REQUESTS_PER_MINUTE 6000
#define MOST_REQUESTS_PER_MINUTE 10000000

/* An account's version is set once, when it is made, so it orders the list. */
#define COLUMNS "version, id, requests_per_minute, hookfleet.unix_ms(created_at)"

static void show(json_object *item, const PGresult *rows, int row)
{
    json_set_text(item, "id", db_get_text(rows, row, 1));
    json_set_int(item, "requestsPerMinute", db_get_int(rows, row, 2));
    json_set_time(item, "createdAt", db_get_int(rows, row, 3));
}

static bool read_limit(const struct call *call, int *limit, GError **error)
{
    *limit = DEFAULT_REQUESTS_PER_MINUTE;
    return input_int(call->body, "requestsPerMinute", 1, MOST_REQUESTS_PER_MINUTE, limit, error);
}

static bool read_id(const struct call *call, const char **id, GError **error)
{
    /* As in an event, a number serves by its text. */
    json_object *given = input_member(call->body, "id");
    struct span text = json_object_is_type(given, json_type_int)
                           ? span_of_text(json_object_get_string(given))
                           : input_span(given);
    if (!text.data)
        return refuse_field(error, "id", "is required, as a string");
    if (!name_check("id", text, error))
        return refusal_blame(error, "id");
    if (text.data[0] == ' ' || text.data[text.size - 1] == ' ')
        return refuse_field(error, "id", "starts or ends with a space, which no header can carry");
    *id = text.data;
    return true;
}

bool accounts_create(struct call *call, GError **error)
{
    const char *id = NULL;
    int limit = 0;
    if (!input_allow(call->body, (const char *[]){"id", "requestsPerMinute", NULL}, error) ||
        !read_id(call, &id, error) || !read_limit(call, &limit, error))
        return false;
    g_autoptr(PGresult) account =
        db_query(call->db, error,
                 "INSERT INTO hookfleet.accounts (id, requests_per_minute) VALUES ($1, $2)"
                 " ON CONFLICT (id) DO NOTHING RETURNING " COLUMNS,
                 db_text(id), db_int(limit));
    if (!account)
        return false;
    if (PQntuples(account) == 0)
        return refuse(error, 409, "an account with this id exists already");
    show(call->answer, account, 0);
    g_autoptr(PGresult) key = keys_issue(call, id, NULL, error);
    if (key)
        json_set_text(call->answer, "apiKeyId", db_get_text(key, 0, 0));
    return key != NULL;
}

bool accounts_list(struct call *call, GError **error)
{
    int limit = 0;
    struct query_text cursor;
    gint64 before = G_MAXINT64;
    if (!page_read_limit(call, &limit, error) || !query_text(call, "cursor", &cursor, error))
        return false;
    if (*cursor.text && !g_ascii_string_to_signed(cursor.text, 10, 0, G_MAXINT64, &before, NULL))
        return refuse_field(error, "cursor", "must be the nextCursor of an earlier page");
    g_autoptr(PGresult) rows = db_query(call->db, error,
                                        "SELECT " COLUMNS " FROM hookfleet.accounts"
                                        " WHERE version < $1 ORDER BY version DESC LIMIT $2",
                                        db_int(before), db_int(limit + 1));
    return rows && page_answer_rows(call, rows, limit, show);
}

bool accounts_read(struct call *call, GError **error)
{
    if (!auth_check_account(call, call->ids[0], error))
        return false;
    g_autoptr(PGresult) account =
        db_query(call->db, error, "SELECT " COLUMNS " FROM hookfleet.accounts WHERE id = $1",
                 db_text(call->ids[0]));
    if (account)
        show(call->answer, account, 0);
    return account != NULL;
}

bool accounts_change(struct call *call, GError **error)
{
    int limit = 0;
    if (!auth_check_account(call, call->ids[0], error) ||
        !input_allow(call->body, (const char *[]){"requestsPerMinute", NULL}, error) ||
        !read_limit(call, &limit, error))
        return false;
    if (json_object_object_length(call->body) > 0 &&
        !db_execute(call->db, error,
                    "UPDATE hookfleet.accounts SET requests_per_minute = $2 WHERE id = $1",
                    db_text(call->ids[0]), db_int(limit)))
        return false;
    return accounts_read(call, error);
}
