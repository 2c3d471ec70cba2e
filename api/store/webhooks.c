#include "api/store/webhooks.h"

#include "api/store/processes.h"
#include "common/base/log.h"
#include "common/db/columns.h"
#include "common/db/secrets.h"
#include "common/fields/types.h"

#define WEBHOOKS "hookfleet.webhooks"

/* Runs a statement that takes the account and the path's id, and must yield a row. */
static PGresult *query_one(struct call *call, const char *sql, enum locking locking, GError **error)
{
    struct uuid id;
    g_autofree char *whole = g_strconcat(sql, locking == LOCKED ? " FOR UPDATE" : "", NULL);
    g_autoptr(PGresult) row = db_query(call->db, error, whole, db_text(call->caller.account),
                                       db_uuid(uuid_parse(call->ids[0], &id) ? &id : NULL));
    if (row && PQntuples(row) == 0) {
        refusal_report(error, 404, "there is no such webhook");
        return NULL;
    }
    return g_steal_pointer(&row);
}

bool webhook_find_state(struct call *call, enum locking locking, struct webhook_state *state,
                        GError **error)
{
    g_autoptr(PGresult) row =
        query_one(call,
                  "SELECT id, version, enabled, deleted_at IS NOT NULL, url"
                  " FROM hookfleet.webhooks WHERE account_id = $1 AND id = $2",
                  locking, error);
    if (!row)
        return false;
    *state = (struct webhook_state){db_get_uuid(row, 0, 0), db_get_int(row, 0, 1),
                                    db_get_bool(row, 0, 2), db_get_bool(row, 0, 3), ""};
    g_strlcpy(state->url, db_get_text(row, 0, 4), sizeof state->url);
    return true;
}

/* A query for the account's webhooks, with more conditions. The caller frees it. */
static char *select_sql(const char *rest)
{
    g_autofree char *columns = columns_list(&webhook_fields, ALL_COLUMNS);
    return g_strdup_printf("SELECT %s FROM " WEBHOOKS
                           " WHERE account_id = $1 AND deleted_at IS NULL AND %s",
                           columns, rest);
}

static struct webhook *read_row(const PGresult *rows, int row)
{
    struct webhook *webhook = webhook_new_default();
    columns_read(&webhook_fields, ALL_COLUMNS, rows, row, 0, webhook);
    return webhook;
}

static struct webhook *read_row_leniently(const struct call *call, const PGresult *rows, int row)
{
    struct webhook *webhook = read_row(rows, row);
    g_autoptr(GError) error = NULL;
    if (!webhook_unseal(webhook, call->service->settings->vault, &error))
        log_warn_sparingly("%s", error->message);
    return webhook;
}

struct webhook *webhook_load(struct call *call, enum locking locking, GError **error)
{
    g_autofree char *sql = select_sql("id = $2");
    g_autoptr(PGresult) row = query_one(call, sql, locking, error);
    if (!row)
        return NULL;
    if (locking == UNLOCKED)
        return read_row_leniently(call, row, 0);
    g_autoptr(webhook_t) webhook = read_row(row, 0);
    bool is_open = webhook_unseal(webhook, call->service->settings->vault, error);
    return is_open ? g_steal_pointer(&webhook) : NULL;
}

GPtrArray *webhook_load_page(struct call *call, const struct page *page, bool *has_more,
                             GError **error)
{
    g_autofree char *sql = select_sql("id < $2 ORDER BY id DESC LIMIT $3");
    g_autoptr(PGresult) rows = db_query(call->db, error, sql, db_text(call->caller.account),
                                        db_uuid(&page->before), db_int(page->limit + 1));
    if (!rows)
        return NULL;
    GPtrArray *webhooks = g_ptr_array_new_with_free_func((GDestroyNotify)webhook_unref);
    size_t most = call_reserve_page(call);
    size_t bytes = 0;
    for (int row = 0; row < MIN(PQntuples(rows), page->limit) && bytes < most; row++) {
        g_ptr_array_add(webhooks, read_row_leniently(call, rows, row));
        for (int column = 0; column < PQnfields(rows); column++)
            bytes += (size_t)PQgetlength(rows, row, column);
    }
    *has_more = (int)webhooks->len < PQntuples(rows);
    return webhooks;
}

bool webhook_save(struct call *call, const struct webhook *old, struct webhook *webhook,
                  GError **error)
{
    g_autoptr(webhook_t) blank = old ? NULL : webhook_new_default();
    if (!processes_can_honour(call, &webhook_fields, old ? old : blank, webhook, error))
        return false;
    webhook_seal(webhook, call->service->settings->vault);
    if (!old)
        return columns_insert(call->db, WEBHOOKS, &webhook_fields, webhook, error);
    return columns_update(call->db, WEBHOOKS, &webhook_fields, old, webhook, "updated_at = now()",
                          error);
}

bool webhook_delete(struct call *call, GError **error)
{
    g_autoptr(GString) sql =
        g_string_new("UPDATE " WEBHOOKS " SET deleted_at = now(), updated_at = now()");
    FOR_EACH_FIELD (field, &webhook_fields) {
        if (field->type == &type_sealed)
            g_string_append_printf(sql, ", %s = ''", field->column);
    }
    g_string_append(sql, " WHERE account_id = $1 AND id = $2 AND deleted_at IS NULL RETURNING id");
    g_autoptr(PGresult) row = query_one(call, sql->str, UNLOCKED, error);
    return row != NULL;
}
