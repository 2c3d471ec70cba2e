/* The routes that read the event log. */
#include "api/routes/routes.h"

#include "api/page.h"
#include "api/query.h"
#include "api/rules/type_patterns.h"
#include "api/store/event_log.h"

#include <inttypes.h>

/* How far Kafka's clock, which gives an event its time, may be ahead of PostgreSQL's. */
#define CLOCK_MARGIN_MS MINUTE_MS
#define LAST_INSTANT (INT64_MAX / 1000)

static bool read_types(const struct call *call, const char *name, char **types, GError **error)
{
    g_auto(GStrv) names = NULL;
    return query_list(call, name, &names, error) && type_patterns_of_list(names, types, error);
}

bool log_list(struct call *call, GError **error)
{
    struct page page;
    int64_t since = 0;
    int64_t until = INT64_MAX;
    struct query_text type;
    g_autofree char *types = NULL;
    struct query_event_id id;
    bool with_payload = false;
    bool unmatched = false;
    if (!page_read(call, &page, error) || !query_bool(call, "unmatched", &unmatched, error) ||
        !query_time(call, "since", &since, error) || !query_time(call, "until", &until, error) ||
        !query_text(call, "event", &type, error) || !query_event_id(call, &id, error) ||
        !query_includes(call, "payload", &with_payload, error))
        return false;
    if (!type_patterns_of_list((char *[]){*type.text ? type.text : NULL, NULL}, &types, error))
        return false;

    struct event_search search = {
        call->caller.account, types,
        uuid_floor(since),    until <= uuid_instant(&page.before) ? uuid_floor(until) : page.before,
        page.limit,           unmatched};
    struct event_ids event = {*id.given.text ? id.given.text : NULL, id.decoded.text};
    g_auto(found_t) found = {0};
    if (!history_show_progress(call, error) ||
        !event_log_list(call->db, &search, event, &found, error) ||
        !history_show_page(call, &found, event_log_show, with_payload, error))
        return false;
    json_object *items = input_member(call->answer, "data");
    for (int row = 0; row < found.count; row++)
        json_set_bool(json_object_array_get_idx(items, row), "matched",
                      db_get_bool(found.rows, row, EVENT_WAS_MATCHED));
    return true;
}

static bool parse_number(const char *text, int64_t most, int64_t *number)
{
    return g_ascii_string_to_signed(text, 10, 0, most, number, NULL);
}

/* A cursor keeps the `since` that its reader began with, which late events must still pass. */
static bool read_place(const struct call *call, struct feed_place *place, int64_t *since,
                       GError **error)
{
    struct query_text cursor;
    if (!query_time(call, "since", since, error) || !query_text(call, "cursor", &cursor, error))
        return false;
    *since = MAX(*since, 0);
    *place = (struct feed_place){.position = MAX(*since - CLOCK_MARGIN_MS, 0) * 1000};
    g_auto(GStrv) parts = g_strsplit(cursor.text, ".", 3);
    return !*parts ||
           (g_strv_length(parts) == 3 && parse_number(parts[0], INT64_MAX, &place->position) &&
            parse_number(parts[1], clock_now() + DAY_MS, &place->read_at) &&
            parse_number(parts[2], LAST_INSTANT, since)) ||
           refuse_field(error, "cursor", "must be the nextCursor of an earlier page of the feed");
}

bool log_feed(struct call *call, GError **error)
{
    struct event_search search = {.account = call->caller.account};
    struct feed_place place;
    int64_t since = 0;
    g_autofree char *types = NULL;
    if (!page_read_limit(call, &search.limit, error) || !read_place(call, &place, &since, error) ||
        !read_types(call, "events", &types, error))
        return false;
    search.types = types;
    search.after = uuid_floor(since);

    g_auto(found_t) found = {0};
    if (!history_show_progress(call, error) ||
        !event_log_follow(call->db, &search, &place, &found, error) ||
        !history_show_page(call, &found, event_log_show, true, error))
        return false;
    if (found.next)
        place.position = g_ascii_strtoll(found.next, NULL, 10);
    g_autofree char *cursor =
        g_strdup_printf("%" PRId64 ".%" PRId64 ".%" PRId64, place.position, place.read_at, since);
    json_set_text(call->answer, "nextCursor", cursor);
    json_set_bool(call->answer, "hasMore", found.next != NULL);
    return true;
}
