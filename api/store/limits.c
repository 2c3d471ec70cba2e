#include "api/store/limits.h"

#include "common/fields/table.h"
#include "common/json/document.h"

#include <inttypes.h>

static const char usage_sql[] =
    "SELECT count(*), sum(coalesce(settings_bytes, octet_length(concat(url, description, events))"
    " + octet_length(secrets)))"
    " FROM hookfleet.webhooks WHERE account_id = $1 AND deleted_at IS NULL AND id <> $2";

/* Switches and numbers do not count, so that an account past its limit can still pause. */
static bool takes_room(const struct field *field)
{
    enum field_form form = field->type->form;
    return field_is_settable(field) && form != FORM_FLAG && form != FORM_INTEGER &&
           form != FORM_NUMBER;
}

static int settings_bytes(const struct webhook *webhook)
{
    size_t bytes = 0;
    FOR_EACH_FIELD (field, &webhook_fields) {
        g_autofree char *stored = takes_room(field) ? field_get(field, webhook) : NULL;
        bytes += stored ? strlen(stored) : 0;
    }
    return (int)bytes;
}

static int64_t limit_of(json_object *limits, const char *name)
{
    return json_object_get_int64(json_object_object_get(limits, name));
}

static const char *token_url(const struct webhook *webhook)
{
    return webhook && webhook->details->auth ? json_get_text(webhook->details->auth, "tokenUrl")
                                             : NULL;
}

static bool is_new_and_plain(const char *url, const char *old)
{
    return url && g_ascii_strncasecmp(url, "https:", strlen("https:")) != 0 &&
           g_strcmp0(url, old) != 0;
}

static bool check_scheme(json_object *limits, const struct webhook *old,
                         const struct webhook *webhook, GError **error)
{
    if (!json_object_get_boolean(json_object_object_get(limits, "httpsOnly")))
        return true;
    if (is_new_and_plain(webhook->url, old ? old->url : NULL))
        return refuse_field(error, "url", "must be https, by the account's limit httpsOnly");
    return !is_new_and_plain(token_url(webhook), token_url(old)) ||
           refuse_field(error, "auth", "tokenUrl must be https, by the account's limit httpsOnly");
}

static bool bound_concurrency(json_object *limits, json_object *request, const struct webhook *old,
                              struct webhook *webhook, GError **error)
{
    int most = (int)limit_of(limits, "maxConcurrency");
    if (!most || webhook->max_concurrency <= MAX(most, old ? old->max_concurrency : 0))
        return true;
    if (input_member(request, "maxConcurrency"))
        return refuse_field(error, "maxConcurrency", "must be %d at most, by the account's limits",
                            most);
    webhook->max_concurrency = most;
    return true;
}

/* Requests take turns, or two could each find room for one. */
static bool check_room(struct call *call, json_object *limits, bool is_new,
                       const struct webhook *webhook, GError **error)
{
    if (!db_execute(call->db, error,
                    "SELECT pg_advisory_xact_lock(hashtextextended('limits ' || $1, 0))",
                    db_text(webhook->account)))
        return false;
    g_autoptr(PGresult) others =
        db_query(call->db, error, usage_sql, db_text(webhook->account), db_uuid(&webhook->id));
    if (!others)
        return false;
    int64_t count = limit_of(limits, "webhooks");
    int64_t bytes = limit_of(limits, "settingsBytes");
    if (is_new && db_get_int(others, 0, 0) >= count)
        return refuse(error, 409, "the account's limit is %" PRId64 " webhooks", count);
    return db_get_int(others, 0, 1) + webhook->details->settings_bytes <= bytes ||
           refuse(error, 409,
                  "the account's limit settingsBytes is %" PRId64 ", for all its webhooks together",
                  bytes);
}

bool limits_apply(struct call *call, const struct webhook *old, struct webhook *webhook,
                  GError **error)
{
    webhook->details->settings_bytes = settings_bytes(webhook);
    if (caller_is_operator(&call->caller))
        return true;
    g_autoptr(json_object) limits = json_document_of(call->caller.limits);
    bool grows = !old || webhook->details->settings_bytes > settings_bytes(old);
    return check_scheme(limits, old, webhook, error) &&
           bound_concurrency(limits, call->body, old, webhook, error) &&
           (!grows || check_room(call, limits, !old, webhook, error));
}
