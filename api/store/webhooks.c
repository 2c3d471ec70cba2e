#include "api/store/webhooks.h"

#include "api/store/audit.h"
#include "api/store/limits.h"
#include "api/store/processes.h"
#include "common/base/log.h"
#include "common/base/text.h"
#include "common/db/columns.h"
#include "common/db/secrets.h"
#include "common/fields/table.h"
#include "common/fields/types.h"

#define WEBHOOKS "hookfleet.webhooks"
#define MOST_EXAMINED 2000 /* in one round */

/* These take the account, and a name as an id and as a uid. A uid may look like an id, which wins.
 * With OR in place of the subqueries, a plan without statistics could read the whole account. */
#define WITH_UID "(SELECT id FROM " WEBHOOKS " WHERE account_id = $1 AND uid = $3 AND deleted_at IS"
#define LIVE_WITH_UID WITH_UID " NULL)"
#define DELETED_WITH_UID WITH_UID " NOT NULL ORDER BY id DESC LIMIT 1)"
#define ID_FIRST "id = $2 DESC LIMIT 1"

static PGresult *query_named(struct call *call, const char *sql, const char *name,
                             enum locking locking, GError **error)
{
    struct uuid id;
    g_autofree char *whole = g_strconcat(sql, locking == UNLOCKED ? "" : " FOR UPDATE", NULL);
    return db_query(call->db, error, whole, db_text(call->caller.account),
                    db_uuid(uuid_parse(name, &id) ? &id : NULL),
                    db_text(name_check("uid", span_of_text(name), NULL) ? name : NULL));
}

bool webhook_find_state(struct call *call, enum locking locking, struct webhook_state *state,
                        GError **error)
{
    g_autoptr(PGresult) row = query_named(
        call,
        "SELECT id, version, enabled, deleted_at IS NOT NULL, url, ordering IS NOT NULL FROM " WEBHOOKS
        " WHERE account_id = $1 AND id = ANY(ARRAY[$2::uuid, " LIVE_WITH_UID ", " DELETED_WITH_UID
        "])"
        " ORDER BY deleted_at IS NOT NULL, " ID_FIRST,
        call->ids[0], locking, error);
    if (!row)
        return false;
    if (PQntuples(row) == 0)
        return refuse(error, 404, "there is no such webhook");
    *state = (struct webhook_state){db_get_uuid(row, 0, 0), db_get_int(row, 0, 1),
                                    db_get_bool(row, 0, 2), db_get_bool(row, 0, 3),
                                    db_get_bool(row, 0, 5), ""};
    g_strlcpy(state->url, db_get_text(row, 0, 4), sizeof state->url);
    return true;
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
    if (!webhook->details->deleted_at &&
        !webhook_unseal(webhook, call->service->settings->vault, &error))
        log_warn_sparingly("%s", error->message);
    return webhook;
}

bool webhook_find(struct call *call, const char *name, enum locking locking,
                  struct webhook **webhook, GError **error)
{
    g_autofree char *columns = columns_list(&webhook_fields, ALL_COLUMNS);
    g_autofree char *sql =
        g_strdup_printf("SELECT %s FROM " WEBHOOKS
                        " WHERE account_id = $1 AND id = ANY(ARRAY[$2::uuid, " LIVE_WITH_UID "])"
                        " AND deleted_at IS NULL ORDER BY " ID_FIRST,
                        columns);
    g_autoptr(PGresult) row = query_named(call, sql, name, locking, error);
    if (PQntuples(row) == 0)
        return row != NULL;
    g_autoptr(webhook_t) found =
        locking == LOCKED ? read_row(row, 0) : read_row_leniently(call, row, 0);
    if (locking == LOCKED && !webhook_unseal(found, call->service->settings->vault, error))
        return false;
    *webhook = g_steal_pointer(&found);
    return true;
}

struct webhook *webhook_load(struct call *call, enum locking locking, GError **error)
{
    struct webhook *webhook = NULL;
    if (webhook_find(call, call->ids[0], locking, &webhook, error) && !webhook)
        refusal_report(error, 404, "there is no such webhook");
    return webhook;
}

/* A reader who is not shown the keys in a URL must not find them out by searching. */
#define CHOSEN \
    " FROM " WEBHOOKS " WHERE (account_id = $1 OR $1 IS NULL)" \
    " AND (deleted_at IS NOT NULL) = $2 AND id < $3" \
    " AND (id = ANY(string_to_array($4, ',')::uuid[]) OR $4 IS NULL)" \
    " AND ($6::text IS NULL OR strpos(lower(concat_ws(E'\\n', id, uid, description," \
    "  CASE WHEN $7 THEN hookfleet.mask_url(url) ELSE url END) COLLATE \"default\"), lower($6)) > 0)" \
    " ORDER BY id DESC LIMIT $5"

#define HAS_DELIVERY(status, age) \
    " EXISTS (SELECT FROM hookfleet.deliveries WHERE webhook_id = w.id AND status = '" status "'" \
    "  AND id > hookfleet.id_floor(now() - interval '" age "') OFFSET 0)"

/* A few probes of an index rule out most webhooks, at a small part of the cost of judging them. A
 * delivery is held back for three days, and retried for seven, at most. */
#define IS_SUSPECT \
    "disabled_reason IS NOT NULL OR enabled AND NOT paused AND (" HAS_DELIVERY( \
        "FAILED", "1 day") " OR" HAS_DELIVERY("PENDING", "10 days") ")"

static PGresult *select_chosen(struct call *call, const char *sql,
                               const struct webhook_choice *choice, int limit, GError **error)
{
    return db_query(call->db, error, sql, db_text(call->caller.account), db_bool(choice->deleted),
                    db_uuid(&choice->page.before), db_text(choice->ids), db_int(limit),
                    db_text(choice->search), db_bool(call->caller.read_only));
}

bool webhook_find_round(struct call *call, const struct webhook_choice *choice, bool only_suspects,
                        int limit, struct found *found, GError **error)
{
    g_autofree char *sql = g_strdup_printf(
        "SELECT id, disabled_reason IS NOT NULL, matches, position FROM ("
        " SELECT *, %s AS matches, row_number() OVER (ORDER BY id DESC) AS position"
        " FROM (SELECT id, enabled, paused, disabled_reason" CHOSEN ") w ORDER BY id DESC OFFSET 0"
        ") w WHERE matches OR position = $5 ORDER BY id DESC LIMIT %d",
        only_suspects ? IS_SUSPECT : "true", limit + 1);
    if (!history_prefer_indexes(call->db, error))
        return false;
    found->rows = select_chosen(call, sql, choice, MOST_EXAMINED, error);
    return found_count_page(found, limit, MOST_EXAMINED);
}

GPtrArray *webhook_load_page(struct call *call, const struct webhook_choice *choice, bool *has_more,
                             GError **error)
{
    const struct page *page = &choice->page;
    g_autofree char *columns = columns_list(&webhook_fields, ALL_COLUMNS);
    g_autofree char *sql = g_strconcat("SELECT ", columns, CHOSEN, NULL);
    g_autoptr(PGresult) rows = select_chosen(call, sql, choice, page->limit + 1, error);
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

static bool write_row(struct call *call, const struct webhook *old, struct webhook *webhook,
                      GError **error)
{
    webhook_seal(webhook, call->service->settings->vault);
    if (!old)
        return columns_insert(call->db, WEBHOOKS, &webhook_fields, webhook, error);
    return columns_update(call->db, WEBHOOKS, &webhook_fields, old, webhook, "updated_at = now()",
                          error);
}

static bool audit_saved(struct call *call, const struct webhook *old, const struct webhook *webhook,
                        GError **error)
{
    const char *action = old->version ? "webhook.update" : "webhook.create";
    g_autoptr(json_object) changes = differences_of_webhooks(old, webhook);
    return audit_add(call,
                     &(struct audit_entry){call->route->action ?: action, webhook->account,
                                           &webhook->id, .changes = changes},
                     error);
}

bool webhook_save(struct call *call, const struct webhook *old, struct webhook *webhook,
                  GError **error)
{
    if (old && !fields_differ(&webhook_fields, old, webhook))
        return true;
    g_autoptr(webhook_t) blank = old ? NULL : webhook_new_default();
    if (!limits_apply(call, old, webhook, error) ||
        !processes_can_honour(call, &webhook_fields, old ? old : blank, webhook, error))
        return false;
    if (write_row(call, old, webhook, error))
        return audit_saved(call, old ? old : blank, webhook, error);
    if (!error_is(*error, ERROR_CONFLICT))
        return false;
    g_clear_error(error);
    return refuse_conflict(error, "uid", "another webhook of the account has it");
}

bool webhook_delete(struct call *call, const struct webhook *webhook, GError **error)
{
    g_autoptr(GString) sql =
        g_string_new("UPDATE " WEBHOOKS " SET deleted_at = now(), updated_at = now()");
    FOR_EACH_FIELD (field, &webhook_fields) {
        if (field->type == &type_sealed)
            g_string_append_printf(sql, ", %s = ''", field->column);
    }
    g_string_append(sql, " WHERE id = $1");
    return db_execute(call->db, error, sql->str, db_uuid(&webhook->id)) &&
           audit_add(
               call,
               &(struct audit_entry){"webhook.delete", webhook->account, .webhook = &webhook->id},
               error);
}
