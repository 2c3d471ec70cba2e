/* A round of reconciliation from hookfleet: lists the webhook's unresolved deliveries, and fetches
 * and stores those whose event is not here. It changes nothing at hookfleet. */
#include "common/base/clock.h"
#include "common/base/json.h"
#include "common/base/log.h"
#include "common/db/array.h"
#include "inbox/live_source.h"
#include "inbox/store.h"
#include "inbox/work/remote_api.h"

/* A body of 1 MiB can take six as a JSON string. */
#define MAX_ANSWER ((size_t)8 * 1024 * 1024)

struct round {
    struct live_source *live;
    struct worker *worker;
    GPtrArray *missing; /* delivery ids, newest first */
};

static const char *text_at(json_object *object, const char *key)
{
    json_object *value = json_object_object_get(object, key);
    return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

/* GETs what follows the path of the webhook's deliveries. NULL with no error means stopping. */
static json_object *get(struct round *round, const char *prefix, const char *text, GError **error)
{
    const struct hookfleet_lookup *lookup = round->live->source->hookfleet_lookup;
    g_autofree char *webhook = g_uri_escape_string(lookup->webhook_id, NULL, FALSE);
    g_autofree char *escaped = g_uri_escape_string(text, NULL, FALSE);
    g_autofree char *path =
        g_strconcat("/v1/webhooks/", webhook, "/deliveries", prefix, escaped, NULL);
    struct remote_call call = {&lookup->api, path, MAX_ANSWER, REMOTE_WAIT_FOR_EVER, 0};
    g_autoptr(http_reply_t) reply = remote_get(round->worker, &call, error);
    json_object *answer = reply ? json_tokener_parse(reply->body->str) : NULL;
    if (reply && !answer)
        error_report(error, ERROR_INVALID, "the hookfleet API did not answer with JSON");
    return answer;
}

/* Whether the types that the inbox stores can be compared with hookfleet's. */
static bool reads_type_as_hookfleet_does(const struct source *source)
{
    const char *const members[] = {"/type", "/eventType", "/event", NULL};
    return source->type_pointer && g_strv_contains(members, source->type_pointer->text);
}

static const char missing_sql[] =
    "SELECT delivery"
    " FROM unnest($2::text[], $3::text[], $4::text[]) WITH ORDINALITY AS d (delivery, id, type, n)"
    " WHERE delivery IS NOT NULL AND NOT EXISTS (SELECT FROM inbox.webhook_events"
    "  WHERE source = $1 AND event_id IN (d.id, d.id || '" TYPE_JOINT "' || d.type)"
    "  AND (event_type <> d.type) IS NOT TRUE) ORDER BY n";

/* Its event may have been handled and deleted since, and would then be handled twice. */
static bool is_past_retention(const struct source *source, json_object *delivery)
{
    const char *text = text_at(delivery, "createdAt");
    int64_t created = 0;
    return source->retention && text && time_parse(text, &created, NULL) &&
           created < clock_now() - source->retention;
}

static bool note_missing(struct round *round, json_object *page, GError **error)
{
    json_object *items = json_object_object_get(page, "data");
    if (!json_object_is_type(items, json_type_array))
        return error_set(error, ERROR_INVALID, "the hookfleet API did not answer with a list");
    struct db_array deliveries;
    struct db_array events;
    struct db_array types;
    db_array_init(&deliveries, DB_TEXT);
    db_array_init(&events, DB_TEXT);
    db_array_init(&types, DB_TEXT);
    bool by_type = reads_type_as_hookfleet_does(round->live->source);
    for (size_t i = 0; i < json_object_array_length(items); i++) {
        json_object *item = json_object_array_get_idx(items, i);
        if (is_past_retention(round->live->source, item))
            continue;
        db_array_add(&deliveries, span_of_text(text_at(item, "id")));
        db_array_add(&events, span_of_text(text_at(item, "eventId")));
        db_array_add(&types, span_of_text(by_type ? text_at(item, "event") : NULL));
    }
    g_autoptr(PGresult) rows =
        db_query(round->worker->db, error, missing_sql, db_text(round->live->source->name),
                 db_array_param(&deliveries), db_array_param(&events), db_array_param(&types));
    db_array_clear(&deliveries);
    db_array_clear(&events);
    db_array_clear(&types);
    for (int row = 0; rows && row < PQntuples(rows); row++)
        g_ptr_array_add(round->missing, g_strdup(db_get_text(rows, row, 0)));
    return rows != NULL;
}

static bool list_missing(struct round *round, GError **error)
{
    g_autofree char *cursor = g_strdup("");
    while (cursor) {
        const char *query =
            *cursor ? "?unresolved=true&limit=100&cursor=" : "?unresolved=true&limit=100";
        g_autoptr(json_object) page = get(round, query, cursor, error);
        if (!page || !note_missing(round, page, error))
            return false;
        const char *next = text_at(page, "nextCursor");
        g_free(cursor);
        cursor = next && *next ? g_strdup(next) : NULL;
    }
    return true;
}

/* One delivery that cannot be had must not hold up those behind it, round after round. */
static bool fetch_and_store(struct round *round, const char *id, GError **error)
{
    struct live_source *live = round->live;
    g_autoptr(GError) failure = NULL;
    g_autoptr(json_object) delivery = get(round, "/", id, &failure);
    if (!delivery && !failure)
        return false;
    g_autoptr(GBytes) payload = json_get_bytes(delivery, "payload");
    if (!payload) {
        metric_add(live->hookfleet_lookup.failed, 1);
        log_warn_sparingly("%s: pulling delivery %s: %s", live->source->name, id,
                           failure ? failure->message : "hookfleet has no body for it");
        return true;
    }
    struct arrival arrival;
    arrival_read(&arrival, live->source, ORIGIN_HOOKFLEET, span_of_bytes(payload),
                 (struct arrival_labels){.id = text_at(delivery, "eventId")});
    if (!store_arrival(round->worker->db, &arrival, error))
        return false;
    worker_pool_wake(live->pools[TASK_EVENTS], 0);
    return true;
}

bool ask_hookfleet_step(void *context, struct worker *worker, GError **error)
{
    g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
    struct round round = {context, worker, missing};
    bool going = list_missing(&round, error);
    for (guint i = missing->len; going && i > 0; i--)
        going = fetch_and_store(&round, missing->pdata[i - 1], error);
    if (*error)
        metric_add(round.live->hookfleet_lookup.failed, 1);
    return false;
}
