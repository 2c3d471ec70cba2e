#include "producer/outage.h"

/* How far apart the clocks of Kafka and PostgreSQL may be. */
#define CLOCK_MARGIN_MS MINUTE_MS

enum news {
    GUESSED,     /* one more record was routed from memory */
    UNREACHABLE, /* a read of the directory failed */
    CONFIRMED,   /* one that began after the last record shows nothing changed */
    CHANGED,     /* one that began before the last record shows a change */
    MISSED,      /* one that began after it shows a change */
    REWOUND,
    CAUGHT_UP, /* reading is back where it was */
    NEWS_COUNT
};

/* News that a state does not list leaves it as it is. */
/* clang-format off */
static const enum outage_state transitions[OUTAGE_OVER + 1][NEWS_COUNT] = {
    [OUTAGE_OPEN] =      {[CONFIRMED] = OUTAGE_OVER,
                          [CHANGED] = OUTAGE_CLOSING,
                          [MISSED] = OUTAGE_TO_REPLAY},
    [OUTAGE_CLOSING] =   {[MISSED] = OUTAGE_TO_REPLAY,
                          [UNREACHABLE] = OUTAGE_OPEN},
    [OUTAGE_TO_REPLAY] = {[REWOUND] = OUTAGE_REPLAYING,
                          [GUESSED] = OUTAGE_OPEN},
    [OUTAGE_REPLAYING] = {[CAUGHT_UP] = OUTAGE_OVER},
};
/* clang-format on */

/* The records below `end` are confirmed by the answer to `question`. */
struct bound {
    int64_t end;
    uint64_t question;
};

struct outage {
    enum outage_state state;
    int64_t first;
    struct bound whole;
    struct bound part;  /* stays put until it is answered, which a growing `whole` may never be */
    int64_t replay_end; /* from the stretch's end up to here, records were routed properly */
    GHashTable *used;   /* account id -> its routes as they were; NULL if it was unknown */
};

static void hear(struct outage *outage, enum news news)
{
    enum outage_state next = transitions[outage->state][news];
    outage->state = next ? next : outage->state;
}

struct outage *outage_new(int64_t first)
{
    struct outage *outage = g_new(struct outage, 1);
    *outage = (struct outage){.state = OUTAGE_OPEN, .first = first};
    outage->used =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)routes_unref);
    return outage;
}

void outage_free(struct outage *outage)
{
    g_hash_table_unref(outage->used);
    g_free(outage);
}

enum outage_state outage_state(const struct outage *outage)
{
    return outage->state;
}

int64_t outage_first(const struct outage *outage)
{
    return outage->first;
}

void outage_note(struct outage *outage, int64_t offset, uint64_t question, const char *account,
                 struct routes *routes)
{
    hear(outage, GUESSED);
    outage->whole = (struct bound){offset + 1, question};
    if (!outage->part.question || outage->part.question == question)
        outage->part = outage->whole;
    /* Should the account change midway, the older routes can only cause a repeat. */
    if (!g_hash_table_contains(outage->used, account))
        g_hash_table_insert(outage->used, g_strdup(account), routes ? routes_ref(routes) : NULL);
}

/* Whether the stretch was routed just as it would be now. */
static bool was_harmless(const struct outage *outage, struct router *router)
{
    GHashTableIter each;
    void *account = NULL;
    void *routes = NULL;
    for (g_hash_table_iter_init(&each, outage->used);
         g_hash_table_iter_next(&each, &account, &routes);) {
        if (!routes || routes != router_routes(router, account))
            return false;
    }
    return true;
}

void outage_review(struct outage *outage, struct router *router, uint64_t answered)
{
    bool covers_all = answered >= outage->whole.question;
    if (!was_harmless(outage, router)) {
        hear(outage, covers_all ? MISSED : CHANGED);
    } else if (covers_all) {
        hear(outage, CONFIRMED);
    } else if (answered >= outage->part.question) {
        outage->first = outage->part.end;
        outage->part = outage->whole;
    }
}

void outage_note_failed_read(struct outage *outage)
{
    hear(outage, UNREACHABLE);
}

void outage_note_rewind(struct outage *outage, int64_t read_to)
{
    hear(outage, REWOUND);
    outage->replay_end = read_to;
}

enum outage_pass outage_reach(struct outage *outage, int64_t offset)
{
    if (outage->state != OUTAGE_REPLAYING)
        return PASS_FIRST;
    if (offset + 1 >= outage->replay_end)
        hear(outage, CAUGHT_UP);
    if (offset >= outage->replay_end)
        return PASS_FIRST;
    return offset < outage->whole.end ? PASS_MISSED : PASS_NEEDLESS;
}

/* `as_routed` is the webhook as the event met it the first time, if it did. One that was wrongly
 * taken for disabled has only a SKIPPED delivery, which the real one replaces. */
static bool was_missed(const struct webhook *webhook, const struct webhook *as_routed,
                       int64_t appended_at)
{
    int64_t latest = appended_at + CLOCK_MARGIN_MS;
    if (!as_routed)
        return webhook->created_at <= latest;
    return !as_routed->enabled && webhook->enabled && webhook->updated_at <= latest;
}

struct routes *outage_routes(const struct outage *outage, const char *account)
{
    return g_hash_table_lookup(outage->used, account);
}

void outage_keep_missed(struct routes *first_routes, const struct event_view *event,
                        int64_t appended_at, GPtrArray *webhooks)
{
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    g_auto(event_view_t) view = event_view_of(event->parts.id, event->parts.type,
                                              event->parts.body.bytes, event->attributes, NULL);
    if (first_routes)
        routes_match(first_routes, &view, appended_at, reached);
    g_autoptr(GHashTable) by_id = g_hash_table_new(uuid_hash, uuid_equal);
    for (guint i = 0; i < reached->len; i++)
        g_hash_table_insert(by_id, &((struct webhook *)reached->pdata[i])->id, reached->pdata[i]);

    for (guint i = webhooks->len; i-- > 0;) {
        const struct webhook *webhook = webhooks->pdata[i];
        if (!was_missed(webhook, g_hash_table_lookup(by_id, &webhook->id), appended_at))
            g_ptr_array_remove_index_fast(webhooks, i);
    }
}
