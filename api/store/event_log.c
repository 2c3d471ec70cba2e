#include "api/store/event_log.h"

#include "api/rules/type_patterns.h"
#include "api/store/same_event.h"

/* How many events one search looks at, for a type and for one that is unsent. */
#define MOST_EXAMINED 5000
#define MOST_EXAMINED_UNSENT 1000
#define MOST_UNMATCHED 100

#define COLUMNS "account_id, id, event_id, event_type"

/* OFFSET 0 shields an id's few rows from a plan that walks the account's. */
#define WITH_EITHER_ID "(SELECT * FROM hookfleet.events_with_id(ARRAY[$1::text, $2]) OFFSET 0) e"

/* The indexes have only a hash of the account, so its name must be compared too. That is done after
 * the walk: the planner would take the two conditions together for much rarer than they are. */
#define MAYBE_OF(account) " hashtextextended(account_id, 0) = hashtextextended(" account ", 0)"
#define IS_OF(account) " account_id = " account

/* Of the first $3 `rows`, yields $4 that match, and the last if more may lie beyond it. Every level
 * states the order, so that the walk stops once the page is full. */
/* clang-format off */
#define WALK(cursor, extra, rows, matches, order) \
    "SELECT " cursor ", " COLUMNS extra ", matches, examined FROM (" \
    " SELECT *," IS_OF("$5") " AND " matches " AS matches," \
    " row_number() OVER (ORDER BY " order ") AS examined" \
    " FROM (SELECT * FROM " rows " AND" MAYBE_OF("$5") \
    "  ORDER BY " order " LIMIT $3) e ORDER BY " order " OFFSET 0" \
    ") e WHERE matches OR examined = $3 ORDER BY " order " LIMIT $4"
/* clang-format on */

/* An event that was routed while PostgreSQL was away can meet a webhook later. */
#define WAS_MATCHED \
    "(matched OR EXISTS (SELECT FROM hookfleet.deliveries" \
    " WHERE event_id = e.event_id AND body_id = e.id OFFSET 0))"

#define NEWEST_FIRST(rows) \
    WALK("sort_id", ", " WAS_MATCHED, rows " AND sort_id > $7 AND sort_id < $8", \
         TYPE_MATCHES("$6") " AND NOT ($9 AND " WAS_MATCHED ")", "sort_id DESC")

bool event_log_list(struct db *db, const struct event_search *search, struct event_ids event,
                    struct found *found, GError **error)
{
    const char *sql = event.one
                          ? NEWEST_FIRST(WITH_EITHER_ID " WHERE true")
                          : NEWEST_FIRST("hookfleet.events WHERE concat($1::text, $2::text) = ''");
    if (!history_prefer_indexes(db, error))
        return false;
    found->rows = db_query(
        db, error, sql, db_text(event.one), db_text(event.other), db_int(MOST_EXAMINED),
        db_int(search->limit + 1), db_text(search->account), db_text(search->types),
        db_uuid(&search->after), db_uuid(&search->before), db_bool(search->only_unmatched));
    return found_count_page(found, search->limit, MOST_EXAMINED);
}

/* clang-format off */
static const char unsent_sql[] =
    "WITH found AS (SELECT *, id AS body_id FROM hookfleet.events"
    " WHERE" MAYBE_OF("$4") " AND sort_id > $5 AND sort_id < $6"
    " ORDER BY sort_id LIMIT $7)" AS_CANDIDATES
    "SELECT sort_id, " COLUMNS ", matches, examined FROM ("
    " SELECT *," IS_OF("$4") " AND " TYPE_MATCHES("$8") " AND " TYPE_MATCHES("$10")
    "  AND NOT" IS_SETTLED " AS matches"
    " FROM (SELECT *, row_number() OVER (ORDER BY sort_id) AS examined FROM candidates"
    "  ORDER BY sort_id OFFSET 0) d ORDER BY sort_id OFFSET 0"
    ") d WHERE matches OR examined = $7 ORDER BY sort_id LIMIT $9";
/* clang-format on */

bool event_log_find_unsent(struct db *db, const struct event_search *search,
                           const struct unsent *unsent, struct found *found, GError **error)
{
    g_autofree char *settling = history_status_array(unsent->settling);
    struct uuid made_since = uuid_floor(unsent->began);
    if (!history_prefer_indexes(db, error))
        return false;
    found->rows =
        db_query(db, error, unsent_sql, db_uuid(&unsent->webhook), db_text(settling),
                 db_uuid(&made_since), db_text(search->account), db_uuid(&search->after),
                 db_uuid(&search->before), db_int(MOST_EXAMINED_UNSENT), db_text(search->types),
                 db_int(search->limit + 1), db_text(unsent->types));
    return found_count_page(found, search->limit, MOST_EXAMINED_UNSENT);
}

PGresult *event_log_find_unmatched(struct db *db, const char *account, struct event_ids event,
                                   GError **error)
{
    return db_query(db, error,
                    "SELECT sort_id, " COLUMNS " FROM " WITH_EITHER_ID
                    " WHERE NOT matched AND ($3::text IS NULL OR account_id = $3)"
                    " AND id NOT IN (SELECT body_id FROM hookfleet.deliveries"
                    "  WHERE event_id IN ($1, $2)) ORDER BY sort_id DESC LIMIT $4",
                    db_text(event.one), db_text(event.other), db_text(account),
                    db_int(MOST_UNMATCHED));
}

/* Ask once the page has been read: its locks then keep any further day from being dropped. */
static bool check_no_gap(struct db *db, struct feed_place *place, GError **error)
{
    g_autoptr(PGresult) gap =
        db_query(db, error,
                 "SELECT hookfleet.unix_ms(clock_timestamp()), EXISTS (SELECT FROM"
                 " hookfleet.feed_gaps WHERE dropped_at >= $1 AND last_position > $2)",
                 db_time(place->read_at), db_int(place->position));
    if (!gap)
        return false;
    place->read_at = db_get_int(gap, 0, 0);
    return !db_get_bool(gap, 0, 1) ||
           refuse(error, 410,
                  "the cursor is older than the retention, and events after it may have been "
                  "dropped; start again without it");
}

bool event_log_follow(struct db *db, const struct event_search *search, struct feed_place *place,
                      struct found *found, GError **error)
{
    g_autoptr(PGresult) horizon = db_query(db, error, "SELECT hookfleet.feed_horizon()");
    if (!horizon || !history_prefer_indexes(db, error))
        return false;
    int64_t end = db_get_int(horizon, 0, 0);
    found->rows = db_query(
        db, error,
        WALK("position", "", "hookfleet.events WHERE position > $1 AND position <= $2",
             "id > $7 AND " TYPE_MATCHES("$6"), "position"),
        db_int(place->position), db_int(end), db_int(MOST_EXAMINED), db_int(search->limit + 1),
        db_text(search->account), db_text(search->types), db_uuid(&search->after));
    if (!found_count_page(found, search->limit, MOST_EXAMINED) || !check_no_gap(db, place, error))
        return false;
    place->position = MAX(place->position, end);
    return true;
}

void event_log_show(json_object *item, const PGresult *events, int row)
{
    struct uuid id = db_get_uuid(events, row, EVENT_LOG_ID);
    json_set_text(item, "id", db_get_text(events, row, EVENT_ID));
    json_set_text(item, "type", db_get_text(events, row, EVENT_TYPE));
    json_set_time(item, "createdAt", uuid_instant(&id));
}
