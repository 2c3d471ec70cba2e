#include "recorder/erasure/tombstones.h"

#include "common/db/array.h"

/* An account's events are erased up to a time if its id is in use again, and otherwise all are. */
static const char find_sql[] =
    "WITH bodies AS (UPDATE hookfleet.erased_bodies SET is_swept = false"
    "  WHERE id = ANY ($1::uuid[]) RETURNING id)"
    " SELECT id, NULL, NULL FROM bodies"
    " UNION ALL SELECT id, NULL, NULL FROM hookfleet.erased_webhooks WHERE id = ANY ($2::uuid[])"
    " UNION ALL SELECT NULL, account, (SELECT hookfleet.unix_ms(ended_at) FROM hookfleet.accounts"
    "  WHERE id = account AND NOT erasing)::text"
    " FROM unnest($3::text[]) account"
    " JOIN hookfleet.erased_accounts ON hash = hookfleet.account_hash(account)";

struct tombstones {
    GHashTable *ids;      /* of bodies and webhooks */
    GHashTable *accounts; /* id -> the last instant that is erased */
};

static void add_id(struct db_array *ids, GHashTable *seen, ProtobufCBinaryData id)
{
    if (id.len == sizeof(struct uuid) && g_hash_table_add(seen, id.data))
        db_array_add(ids, span_of_binary(id));
}

static PGresult *find(struct db *db, const struct batch *batch, GError **error)
{
    struct db_array bodies;
    struct db_array webhooks;
    struct db_array accounts;
    db_array_init(&bodies, DB_UUID);
    db_array_init(&webhooks, DB_UUID);
    db_array_init(&accounts, DB_TEXT);
    g_autoptr(GHashTable) ids = g_hash_table_new(uuid_hash, uuid_equal);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < batch->events->len; i++) {
        const body_t *event = batch->events->pdata[i];
        add_id(&bodies, ids, event->id);
        if (g_hash_table_add(names, event->account))
            db_array_add(&accounts, span_of_text(event->account));
    }
    for (guint i = 0; i < batch->bodies->len; i++) {
        const body_t *body = batch->bodies->pdata[i];
        add_id(&bodies, ids, body->id);
        add_id(&webhooks, ids, body->webhook_id);
    }
    for (guint i = 0; i < batch->results->len; i++) {
        const result_t *result = batch->results->pdata[i];
        add_id(&bodies, ids, result->body_id);
        add_id(&webhooks, ids, result->webhook_id);
    }
    PGresult *found = db_query(db, error, find_sql, db_array_param(&bodies),
                               db_array_param(&webhooks), db_array_param(&accounts));
    db_array_clear(&bodies);
    db_array_clear(&webhooks);
    db_array_clear(&accounts);
    return found;
}

static void note_row(const struct tombstones *erased, const PGresult *found, int row)
{
    if (db_get_text(found, row, 0)) {
        struct uuid id = db_get_uuid(found, row, 0);
        g_hash_table_add(erased->ids, g_memdup2(&id, sizeof id));
        return;
    }
    int64_t until = db_get_text(found, row, 2) ? db_get_int(found, row, 2) : INT64_MAX;
    g_hash_table_insert(erased->accounts, g_strdup(db_get_text(found, row, 1)),
                        g_memdup2(&until, sizeof until));
}

static bool has_id(const struct tombstones *erased, ProtobufCBinaryData id)
{
    return id.len == sizeof(struct uuid) && g_hash_table_contains(erased->ids, id.data);
}

static void drop_bodies(const struct tombstones *erased, GPtrArray *bodies)
{
    for (guint i = bodies->len; i-- > 0;) {
        const body_t *body = bodies->pdata[i];
        const int64_t *until = g_hash_table_lookup(erased->accounts, body->account);
        if (has_id(erased, body->id) || has_id(erased, body->webhook_id) ||
            (until && uuid_instant((const struct uuid *)body->id.data) <= *until))
            g_ptr_array_remove_index_fast(bodies, i);
    }
}

/* A body may be stored ahead of its delivery's first result. Nothing else would lead to it. */
static bool drop_results(struct db *db, const struct tombstones *erased, GPtrArray *results,
                         GError **error)
{
    struct db_array orphans;
    db_array_init(&orphans, DB_UUID);
    for (guint i = results->len; i-- > 0;) {
        result_t *result = results->pdata[i];
        if (has_id(erased, result->webhook_id)) {
            db_array_add(&orphans, span_of_binary(result->body_id));
            g_ptr_array_remove_index_fast(results, i);
        } else if (result->attempt && has_id(erased, result->body_id)) {
            result->attempt->response_snippet.len = 0;
        }
    }
    bool dropped =
        orphans.count == 0 ||
        db_execute(db, error, "DELETE FROM hookfleet.loose_bodies WHERE id = ANY ($1::uuid[])",
                   db_array_param(&orphans));
    db_array_clear(&orphans);
    return dropped;
}

bool tombstones_apply(struct db *db, struct batch *batch, GError **error)
{
    if (batch->events->len + batch->bodies->len + batch->results->len == 0)
        return true;
    g_autoptr(PGresult) any = db_query(db, error, "SELECT hookfleet.hold_erasures()");
    if (!any || !db_get_bool(any, 0, 0))
        return any != NULL;
    g_autoptr(PGresult) found = find(db, batch, error);
    if (PQntuples(found) == 0)
        return found != NULL;

    g_autoptr(GHashTable) ids = g_hash_table_new_full(uuid_hash, uuid_equal, g_free, NULL);
    g_autoptr(GHashTable) accounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    struct tombstones erased = {ids, accounts};
    for (int row = 0; row < PQntuples(found); row++)
        note_row(&erased, found, row);
    drop_bodies(&erased, batch->events);
    drop_bodies(&erased, batch->bodies);
    return drop_results(db, &erased, batch->results, error);
}
