/* GET /v1/audit: who changed what. No route alters an entry. */
#include "api/routes/routes.h"

#include "api/page.h"
#include "api/query.h"
#include "common/json/document.h"

enum {
    ID,
    AT,
    ACTOR,
    ACTOR_KIND,
    ACTOR_ID,
    ACTION,
    ACCOUNT,
    WEBHOOK,
    SUBJECT,
    CHANGES,
    FITS
};

/* An erasure's entry is of an earlier account that had the id. A row that is past the page's bytes
 * comes without its changes. */
static const char list_sql[] =
    "SELECT id, hookfleet.unix_ms(at), actor, actor_kind, actor_id, action, account_id, webhook_id,"
    " subject, CASE WHEN fits THEN changes END, fits FROM ("
    " SELECT *, coalesce(sum(octet_length(changes::text)) OVER (ORDER BY id DESC"
    "  ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0) < $9 AS fits FROM ("
    "  SELECT * FROM hookfleet.audit WHERE id < $1 AND (account_id = $2 OR $2 IS NULL)"
    "  AND (webhook_id = $3 OR $3 IS NULL) AND (action = $4 OR $4 = '')"
    "  AND at >= coalesce($5::timestamptz, '-infinity') AND at < coalesce($6::timestamptz, 'infinity')"
    "  AND ($7 OR action <> 'account.erase') ORDER BY id DESC LIMIT $8) page"
    ") sized ORDER BY id DESC";

static void show_whole(json_object *item, const PGresult *rows, int row)
{
    json_set_text(item, "id", db_get_text(rows, row, ID));
    json_set_time(item, "at", db_get_int(rows, row, AT));
    json_set_text(item, "actor", db_get_text(rows, row, ACTOR));
    json_set_text(item, "actorKind", db_get_text(rows, row, ACTOR_KIND));
    json_set_text(item, "actorId", db_get_text(rows, row, ACTOR_ID));
    json_set_text(item, "action", db_get_text(rows, row, ACTION));
    json_set_text(item, "accountId", db_get_text(rows, row, ACCOUNT));
    json_set_text(item, "webhookId", db_get_text(rows, row, WEBHOOK));
    json_set_text(item, "subject", db_get_text(rows, row, SUBJECT));
    json_object_object_add(item, "changes", json_document_of(db_get_text(rows, row, CHANGES)));
}

/* What the operator notes about a customer is not for the customer. */
static void show_to_account(json_object *item, const PGresult *rows, int row)
{
    show_whole(item, rows, row);
    json_object *changes = json_object_object_get(item, "changes");
    if (changes && g_str_has_prefix(db_get_text(rows, row, ACTION), "account.")) {
        json_object_object_del(changes, "name");
        json_object_object_del(changes, "metadata");
    }
}

struct audit_search {
    int limit;
    gint64 before;
    struct query_text webhook_text;
    struct uuid webhook;
    struct query_text action;
    int64_t since;
    int64_t until;
};

static bool read_search(const struct call *call, struct audit_search *search, GError **error)
{
    struct query_text cursor;
    if (!page_read_limit(call, &search->limit, error) ||
        !query_text(call, "cursor", &cursor, error) ||
        !query_text(call, "webhookId", &search->webhook_text, error) ||
        !query_text(call, "action", &search->action, error) ||
        !query_time(call, "since", &search->since, error) ||
        !query_time(call, "until", &search->until, error))
        return false;
    if (*cursor.text &&
        !g_ascii_string_to_signed(cursor.text, 10, 0, G_MAXINT64, &search->before, NULL))
        return refuse_field(error, "cursor", "must be the nextCursor of an earlier page");
    return !*search->webhook_text.text || uuid_parse(search->webhook_text.text, &search->webhook) ||
           refuse_field(error, "webhookId", "must be a webhook's id");
}

bool audit_list(struct call *call, GError **error)
{
    struct audit_search search = {.before = G_MAXINT64};
    if (!read_search(call, &search, error))
        return false;
    bool is_operator = caller_is_operator(&call->caller);
    g_autoptr(PGresult) rows = db_query(
        call->db, error, list_sql, db_int(search.before), db_text(call->caller.account),
        db_uuid(*search.webhook_text.text ? &search.webhook : NULL), db_text(search.action.text),
        db_time(search.since), db_time(search.until), db_bool(is_operator),
        db_int(search.limit + 1), db_int((int64_t)call_reserve_page(call)));
    int count = MIN(PQntuples(rows), search.limit);
    while (count > 1 && !db_get_bool(rows, count - 1, FITS))
        count--;
    return rows && page_answer_rows(call, rows, count, is_operator ? show_whole : show_to_account);
}
