#include "api/store/webhooks.h"

#include "common/base/log.h"
#include "common/db/secrets.h"

#define SELECT_WEBHOOKS \
    "SELECT id, url, description, to_json(events), enabled, paused," \
    " hookfleet.unix_ms(active_from), secrets, hookfleet.unix_ms(rotation_ends_at), signature," \
    " signed_content, signature_format, signature_header, timestamp_header, retry_policy," \
    " to_json(retry_delays_ms), honor_retry_after, timeout_seconds, max_concurrency," \
    " rate_per_second, hookfleet.unix_ms(created_at), hookfleet.unix_ms(updated_at)" \
    " FROM hookfleet.webhooks WHERE account_id = $1 AND deleted_at IS NULL"

enum {
    ID,
    URL,
    DESCRIPTION,
    EVENTS,
    ENABLED,
    PAUSED,
    ACTIVE_FROM,
    SECRETS,
    ROTATION_ENDS_AT,
    SIGNATURE,
    SIGNED_CONTENT,
    SIGNATURE_FORMAT,
    SIGNATURE_HEADER,
    TIMESTAMP_HEADER,
    RETRY_POLICY,
    RETRY_DELAYS,
    HONOR_RETRY_AFTER,
    TIMEOUT_SECONDS,
    MAX_CONCURRENCY,
    RATE_PER_SECOND,
    CREATED_AT,
    UPDATED_AT
};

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

static json_object *get_json(const PGresult *rows, int row, int column)
{
    const char *text = db_get_text(rows, row, column);
    return text ? json_tokener_parse(text) : NULL;
}

static struct webhook_form *read_row(const PGresult *rows, int row)
{
    struct webhook_form *webhook = webhook_form_new(db_get_uuid(rows, row, ID));
    struct signature_options *signature = &webhook->signature;
    if (!signature_scheme_parse(db_get_text(rows, row, SIGNATURE), &signature->scheme))
        log_warn_sparingly("a webhook has a signature scheme that this release does not know");
    signature->signed_content = webhook_form_keep(webhook, db_get_text(rows, row, SIGNED_CONTENT));
    signature->signature_format =
        webhook_form_keep(webhook, db_get_text(rows, row, SIGNATURE_FORMAT));
    signature->signature_header =
        webhook_form_keep(webhook, db_get_text(rows, row, SIGNATURE_HEADER));
    signature->timestamp_header =
        webhook_form_keep(webhook, db_get_text(rows, row, TIMESTAMP_HEADER));
    webhook->url = webhook_form_keep(webhook, db_get_text(rows, row, URL));
    webhook->description = webhook_form_keep(webhook, db_get_text(rows, row, DESCRIPTION));
    webhook->events = get_json(rows, row, EVENTS);
    webhook->enabled = db_get_bool(rows, row, ENABLED);
    webhook->paused = db_get_bool(rows, row, PAUSED);
    webhook->active_from = db_get_int(rows, row, ACTIVE_FROM);
    webhook->rotation_ends_at = db_get_int(rows, row, ROTATION_ENDS_AT);
    webhook->retry_policy = webhook_form_keep(webhook, db_get_text(rows, row, RETRY_POLICY));
    webhook->retry_delays = get_json(rows, row, RETRY_DELAYS);
    webhook->honor_retry_after = db_get_bool(rows, row, HONOR_RETRY_AFTER);
    webhook->timeout_seconds = (int)db_get_int(rows, row, TIMEOUT_SECONDS);
    webhook->max_concurrency = (int)db_get_int(rows, row, MAX_CONCURRENCY);
    webhook->rate_per_second = db_get_double(rows, row, RATE_PER_SECOND);
    webhook->created_at = db_get_int(rows, row, CREATED_AT);
    webhook->updated_at = db_get_int(rows, row, UPDATED_AT);
    return webhook;
}

static bool open_secrets(const struct call *call, struct webhook_form *webhook,
                         const PGresult *rows, int row, GError **error)
{
    g_autoptr(GBytes) sealed = db_get_bytes(rows, row, SECRETS);
    g_autoptr(GError) cause = NULL;
    g_autoptr(webhook_secrets) secrets =
        webhook_secrets_open(call->service->settings->vault, &webhook->id, sealed, &cause);
    if (!secrets)
        return error_set(error, ERROR_INTERNAL, "webhook %s: %s", uuid_format(&webhook->id).text,
                         cause->message);
    webhook->secret = webhook_form_keep(webhook, secrets->secret);
    if (*secrets->previous_secret)
        webhook->previous_secret = webhook_form_keep(webhook, secrets->previous_secret);
    if (*secrets->url)
        webhook->url_with_credentials = webhook_form_keep(webhook, secrets->url);
    for (size_t i = 0; i < secrets->n_headers; i++)
        json_set_text(webhook->headers, secrets->headers[i]->name, secrets->headers[i]->value);
    return true;
}

static struct webhook_form *read_row_leniently(const struct call *call, const PGresult *rows,
                                               int row)
{
    struct webhook_form *webhook = read_row(rows, row);
    g_autoptr(GError) error = NULL;
    if (!open_secrets(call, webhook, rows, row, &error))
        log_warn_sparingly("%s", error->message);
    return webhook;
}

struct webhook_form *webhook_load(struct call *call, enum locking locking, GError **error)
{
    g_autoptr(PGresult) row = query_one(call, SELECT_WEBHOOKS " AND id = $2", locking, error);
    if (!row)
        return NULL;
    if (locking == UNLOCKED)
        return read_row_leniently(call, row, 0);
    g_autoptr(webhook_form_t) webhook = read_row(row, 0);
    return open_secrets(call, webhook, row, 0, error) ? g_steal_pointer(&webhook) : NULL;
}

GPtrArray *webhook_load_page(struct call *call, const struct page *page, bool *has_more,
                             GError **error)
{
    g_autoptr(PGresult) rows =
        db_query(call->db, error, SELECT_WEBHOOKS " AND id < $2 ORDER BY id DESC LIMIT $3",
                 db_text(call->caller.account), db_uuid(&page->before), db_int(page->limit + 1));
    if (!rows)
        return NULL;
    GPtrArray *webhooks = g_ptr_array_new_with_free_func((GDestroyNotify)webhook_form_free);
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

static GBytes *seal_secrets(const struct call *call, const struct webhook_form *webhook)
{
    webhook_secrets secrets = HOOKFLEET__V1__WEBHOOK_SECRETS__INIT;
    secrets.secret = (char *)webhook->secret;
    secrets.previous_secret = (char *)webhook->previous_secret;
    secrets.url = (char *)webhook->url_with_credentials;

    g_autoptr(GPtrArray) headers = g_ptr_array_new_with_free_func(g_free);
    json_object_iter each;
    json_object_object_foreachC(webhook->headers, each)
    {
        Hookfleet__V1__WebhookSecrets__Header header = HOOKFLEET__V1__WEBHOOK_SECRETS__HEADER__INIT;
        header.name = each.key;
        header.value = (char *)json_object_get_string(each.val);
        g_ptr_array_add(headers, g_memdup2(&header, sizeof header));
    }
    secrets.n_headers = headers->len;
    secrets.headers = (Hookfleet__V1__WebhookSecrets__Header **)headers->pdata;
    return webhook_secrets_seal(call->service->settings->vault, &webhook->id, &secrets);
}

static struct db_param db_json(json_object *value)
{
    return db_text(value ? json_text(value) : NULL);
}

#define COLUMNS \
    "url, description, events, enabled, paused, active_from, secrets, rotation_ends_at," \
    " signature, signed_content, signature_format, signature_header, timestamp_header," \
    " retry_policy, retry_delays_ms, honor_retry_after, timeout_seconds, max_concurrency," \
    " rate_per_second"
#define VALUES \
    "$3, $4, CASE WHEN $5::json IS NOT NULL THEN ARRAY(SELECT json_array_elements_text($5)) END," \
    " $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, translate($17, '[]', '{}')::bigint[]," \
    " $18, $19, $20, $21"
#define RETURNING " RETURNING hookfleet.unix_ms(created_at), hookfleet.unix_ms(updated_at)"

bool webhook_save(struct call *call, struct webhook_form *webhook, GError **error)
{
    static const char insert[] = "INSERT INTO hookfleet.webhooks (account_id, id, " COLUMNS ")"
                                 " VALUES ($1, $2, " VALUES ")" RETURNING;
    static const char update[] =
        "UPDATE hookfleet.webhooks SET (" COLUMNS ", updated_at) = (" VALUES ", now())"
        " WHERE account_id = $1 AND id = $2" RETURNING;
    const struct signature_options *signature = &webhook->signature;
    g_autoptr(GBytes) sealed = seal_secrets(call, webhook);
    g_autoptr(PGresult) times = db_query(
        call->db, error, webhook->created_at ? update : insert, db_text(call->caller.account),
        db_uuid(&webhook->id), db_text(webhook->url), db_text(webhook->description),
        db_json(webhook->events), db_bool(webhook->enabled), db_bool(webhook->paused),
        db_time(webhook->active_from), db_binary(span_of_bytes(sealed)),
        db_time(webhook->rotation_ends_at), db_text(signature_scheme_name(signature->scheme)),
        db_text(signature->signed_content), db_text(signature->signature_format),
        db_text(signature->signature_header), db_text(signature->timestamp_header),
        db_text(webhook->retry_policy), db_json(webhook->retry_delays),
        db_bool(webhook->honor_retry_after), db_int(webhook->timeout_seconds),
        db_int(webhook->max_concurrency),
        webhook->rate_per_second > 0 ? db_double(webhook->rate_per_second) : db_null());
    if (!times)
        return false;
    webhook->created_at = db_get_int(times, 0, 0);
    webhook->updated_at = db_get_int(times, 0, 1);
    return true;
}

bool webhook_delete(struct call *call, GError **error)
{
    g_autoptr(PGresult) row = query_one(
        call,
        "UPDATE hookfleet.webhooks SET deleted_at = now(), updated_at = now(), secrets = ''"
        " WHERE account_id = $1 AND id = $2 AND deleted_at IS NULL RETURNING id",
        UNLOCKED, error);
    return row != NULL;
}
