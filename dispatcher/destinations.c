#include "dispatcher/destinations.h"

#include "common/rules/names.h"

/* Each takes about 2 KB, and 20 µs to make again. */
#define MAX_ENDPOINTS 12288

struct destinations {
    struct directory *directory;
    struct lanes *lanes;
    const struct vault *vault;
    GHashTable *by_id;
    int endpoints;
};

Hookfleet__V1__Reason destination_skip_reason(const struct destination *destination)
{
    if (destination->question)
        return REASON(NONE);
    if (!destination->webhook || destination->webhook->deleted)
        return REASON(DELETED);
    return destination->webhook->enabled ? REASON(NONE) : REASON(DISABLED);
}

static void destination_free(void *value)
{
    struct destination *destination = value;
    g_clear_pointer(&destination->webhook, webhook_unref);
    g_clear_pointer(&destination->endpoint, endpoint_unref);
    lane_free(destination->lane);
    g_free(destination);
}

struct destinations *destinations_new(struct directory *directory, struct lanes *lanes,
                                      const struct vault *vault)
{
    struct destinations *destinations = g_new(struct destinations, 1);
    *destinations = (struct destinations){
        directory, lanes, vault,
        g_hash_table_new_full(uuid_hash, uuid_equal, NULL, destination_free), 0};
    return destinations;
}

void destinations_free(struct destinations *destinations)
{
    g_hash_table_unref(destinations->by_id);
    g_free(destinations);
}

static void drop_endpoint(struct destinations *destinations, struct destination *destination)
{
    destinations->endpoints -= destination->endpoint != NULL;
    g_clear_pointer(&destination->endpoint, endpoint_unref);
}

/* `version` is one that a delivery carries, or -1. */
static void refresh(struct destinations *destinations, struct destination *destination,
                    int64_t version, int64_t now)
{
    struct webhook *webhook =
        catalog_webhook(directory_catalog(destinations->directory), &destination->id);
    if (version > destination->asked_version && (!webhook || version > webhook->version)) {
        destination->asked_version = version;
        destination->question = directory_ask(destinations->directory);
    } else if (directory_has_answered(destinations->directory, destination->question)) {
        destination->question = 0;
    }
    bool unsure = destination->question || !webhook;
    bool ended = !destination->question && (!webhook || !webhook->enabled);
    const struct lane_limits *told = lane_limits(destination->lane);
    if (webhook == destination->webhook && unsure == told->unsure && ended == told->ended)
        return;

    if (webhook != destination->webhook) {
        drop_endpoint(destinations, destination);
        g_clear_pointer(&destination->webhook, webhook_unref);
        destination->webhook = webhook ? webhook_ref(webhook) : NULL;
    }
    struct lane_limits limits = {.max_concurrency = webhook ? webhook->max_concurrency : 1,
                                 .rate = webhook ? webhook->rate_per_second : 0,
                                 .paused = !unsure && webhook->paused,
                                 .unsure = unsure,
                                 .ended = ended};
    if (webhook)
        lanes_set_account(destinations->lanes, destination->lane, webhook->account, now);
    lanes_set_limits(destinations->lanes, destination->lane, limits, now);
}

struct destination *destinations_for(struct destinations *destinations, const struct uuid *id,
                                     int64_t version, int64_t now)
{
    struct destination *destination = g_hash_table_lookup(destinations->by_id, id);
    if (!destination) {
        destination = g_new(struct destination, 1);
        *destination = (struct destination){.id = *id, .asked_version = -1};
        destination->lane = lane_new(destination);
        lanes_set_account(destinations->lanes, destination->lane, "", now);
        g_hash_table_insert(destinations->by_id, &destination->id, destination);
    }
    refresh(destinations, destination, MAX(version, 0), now);
    return destination;
}

bool destinations_refresh(struct destinations *destinations, int64_t now)
{
    bool has_skips = false;
    for (const GList *link = lanes_busy(destinations->lanes)->head; link; link = link->next) {
        struct destination *destination = lane_owner(link->data);
        refresh(destinations, destination, -1, now);
        has_skips |= lane_has_waiting(destination->lane) &&
                     destination_skip_reason(destination) != REASON(NONE);
    }
    return has_skips;
}

struct endpoint *destinations_endpoint(struct destinations *destinations,
                                       struct destination *destination, GError **error)
{
    if (!destination->endpoint) {
        destination->endpoint = endpoint_new(destination->webhook, destinations->vault, error);
        destinations->endpoints += destination->endpoint != NULL;
    }
    return destination->endpoint;
}

void destinations_rest(struct destinations *destinations, struct destination *destination)
{
    if (destinations->endpoints <= MAX_ENDPOINTS || lane_is_busy(destination->lane))
        return;
    drop_endpoint(destinations, destination);
    if (lane_is_plain(destination->lane) && lanes_welcome_newcomers(destinations->lanes))
        g_hash_table_remove(destinations->by_id, &destination->id);
}

void destinations_sweep(struct destinations *destinations, int64_t now)
{
    GHashTableIter each;
    void *destination = NULL;
    for (g_hash_table_iter_init(&each, destinations->by_id);
         g_hash_table_iter_next(&each, NULL, &destination);) {
        if (lane_is_spent(((struct destination *)destination)->lane, now)) {
            drop_endpoint(destinations, destination);
            g_hash_table_iter_remove(&each);
        }
    }
}
