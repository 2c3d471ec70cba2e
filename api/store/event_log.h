/* Reads the event log. As in history.h, each search walks one index for a bounded distance, so one
 * that passes over events may stop short of its limit before the end. */
#pragma once

#include "api/store/history.h"

/* The columns of every result here. They lie so that history_read_bodies() and history_event_key()
 * take these rows too. */
enum event_column {
    EVENT_CURSOR = DELIVERY_ID, /* the sort_id, or in the feed the position */
    EVENT_ACCOUNT,
    EVENT_LOG_ID = DELIVERY_BODY_ID,
    EVENT_ID = DELIVERY_EVENT_ID,
    EVENT_TYPE = DELIVERY_EVENT_TYPE,
    EVENT_WAS_MATCHED, /* from event_log_list() alone */
};

struct event_search {
    const char *account;
    const char *types; /* NULL, or as in api/rules/type_patterns.h */
    struct uuid after; /* both bounds are exclusive */
    struct uuid before;
    int limit;
    bool only_unmatched; /* for event_log_list() */
};

/* Newest first. */
MUST_CHECK bool event_log_list(struct db *db, const struct event_search *search,
                               struct event_ids event, struct found *found, GError **error);

/* The events that a webhook still lacks. */
struct unsent {
    struct uuid webhook;
    const char *types; /* NULL, or those that it takes */
    unsigned settling; /* it has had an event if a delivery has one of these statuses, */
    int64_t began;     /* or if the API has made one since then */
};

/* Oldest first. */
MUST_CHECK bool event_log_find_unsent(struct db *db, const struct event_search *search,
                                      const struct unsent *unsent, struct found *found,
                                      GError **error);

/* The newest events with an id that made no delivery, in one account or, with NULL, in all. */
PGresult *event_log_find_unmatched(struct db *db, const char *account, struct event_ids event,
                                   GError **error);

/* How far a reader of the feed has come. */
struct feed_place {
    int64_t position;
    int64_t read_at; /* by the database's clock; 0 before the first read */
};

/* The events after `place`, in the order of their commits; or a 410 if any has been dropped since
 * it was read. Moves `place` to the feed's end, which is where to go on from if `found` has no
 * `next`.
 */
MUST_CHECK bool event_log_follow(struct db *db, const struct event_search *search,
                                 struct feed_place *place, struct found *found, GError **error);

void event_log_show(json_object *item, const PGresult *events, int row);
