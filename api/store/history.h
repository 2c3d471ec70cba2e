/* Reads deliveries. Each search walks one index for a bounded distance, so what it costs does not
 * grow with history. */
#pragma once

#include "api/call.h"

/* The columns of every result here. */
enum delivery_column {
    DELIVERY_ID,
    DELIVERY_WEBHOOK_ID,
    DELIVERY_BODY_ID,
    DELIVERY_EVENT_ID,
    DELIVERY_EVENT_TYPE,
    DELIVERY_STATUS,
    DELIVERY_REASON,
    DELIVERY_ATTEMPT_COUNT,
    DELIVERY_NEXT_ATTEMPT_AT,
    DELIVERY_RESEND_OF,
    DELIVERY_EXTRA, /* where a function says so */
};

#define DELIVERY_COLUMNS \
    "d.id, d.webhook_id, d.body_id, d.event_id, d.event_type, d.status, d.reason," \
    " d.attempt_count, hookfleet.unix_ms(d.next_attempt_at), d.resend_of"

/* The columns that history_read_bodies() gives. */
enum body_column {
    BODY_CONTENT_TYPE,
    BODY_BYTES,
    BODY_ATTRIBUTES,
    BODY_SOURCE,
    BODY_IS_DROPPED, /* it is absent for its age, and will not come */
};

/* Sets of statuses. */
enum {
    IS_PENDING = 1,
    IS_SKIPPED = 2,
    IS_FAILED = 4,
    IS_DELIVERED = 8,
    IS_RESENDABLE = IS_SKIPPED | IS_FAILED,
    IS_ANY = IS_PENDING | IS_RESENDABLE | IS_DELIVERED,
};

/* 0 for an unknown name. */
unsigned history_status_named(const char *name);

/* As an array for SQL. The caller frees it. */
char *history_status_array(unsigned statuses);

/* Either id matches. Both may be NULL. */
struct event_ids {
    const char *one;
    const char *other;
};

struct search {
    struct uuid webhook;
    unsigned statuses;
    const char *event_type; /* may be NULL */
    struct event_ids event;
    struct uuid after; /* both bounds are exclusive */
    struct uuid before;
    bool unresolved;
    int64_t resent_since; /* unless 0, a resend since then counts as resolving its event */
    const char *types;    /* NULL, or as in api/rules/type_patterns.h; for the unresolved */
    bool skips_tests;     /* likewise */
    bool oldest_first;
    int limit;
};

struct found {
    PGresult *rows;
    int count;        /* of matches, which are the first rows */
    const char *next; /* NULL at the end; else the id in `rows` to go on from */
};

void found_clear(struct found *found);
typedef struct found found_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(found_t, found_clear)

/* Fills in the rest from `rows`, and is false if that is NULL. Their last two columns say whether
 * the row matches, and how many were examined up to it. Only the `most`th need not match. */
MUST_CHECK bool found_count_page(struct found *found, int limit, int most);

/* Keeps the planner to ordered walks of an index, whatever the statistics of a new day say. */
MUST_CHECK bool history_prefer_indexes(struct db *db, GError **error);

/* SQL for the deliveries that pass a search's filters, save `unresolved`, and `condition`. It reads
 * $7 of them for each index that it walks, in that direction, and yields them in no order. $1 is
 * the webhook, $4 the statuses, $5 and $6 the bounds, $8 and $11 the event's ids, and $9 its type.
 * The caller frees it. */
char *history_matching_sql(const struct search *search, const char *condition,
                           const char *direction);

/* A search for the unresolved may stop short of its limit before the end. */
MUST_CHECK bool history_search(struct db *db, const struct search *search, struct found *found,
                               GError **error);

/* One of a webhook's deliveries, by the text of its id; else a 404. */
MUST_CHECK bool history_find(struct db *db, const struct uuid *webhook, const char *id,
                             struct found *found, GError **error);

/* Gives the newest pending delivery of the same event to the same webhook, if there is one. */
MUST_CHECK bool history_find_pending(struct db *db, const struct found *original,
                                     struct found *pending, GError **error);

/* Equal for the deliveries of one event. The caller frees it. */
char *history_event_key(const PGresult *deliveries, const PGresult *bodies, int row);

/* An event's deliveries and, unless it is NULL, `delivery`: newest first, in one account or, with
 * NULL, in all. DELIVERY_EXTRA is the account. */
PGresult *history_trace(struct db *db, const char *account, struct event_ids event,
                        const struct uuid *delivery, const struct uuid *before, int limit,
                        GError **error);

/* The body of each match, as NULLs where history lacks it. Cuts `found`
 * short if they pass call_reserve_page(). */
PGresult *history_read_bodies(struct call *call, struct found *found, GError **error);
PGresult *history_read_bodies_within(struct db *db, struct found *found, size_t most,
                                     GError **error);

/* Adds `historyAsOf` to the answer. Call it before reading what it vouches for. */
MUST_CHECK bool history_show_progress(struct call *call, GError **error);

void history_show(json_object *item, const PGresult *deliveries, int row);
void history_show_payload(json_object *item, const PGresult *bodies, int row);

/* Answers with a page of the matches, be they deliveries or events. */
MUST_CHECK bool history_show_page(struct call *call, struct found *found,
                                  void (*show)(json_object *item, const PGresult *rows, int row),
                                  bool with_payload, GError **error);
