#include "dispatcher/targets.h"

#include "common/rules/names.h"

/* Each takes about 2 KB, and 20 µs to make again. */
#define MAX_ENDPOINTS 12288

struct targets {
    struct directory *directory;
    struct lanes *lanes;
    const struct vault *vault;
    GHashTable *by_id;
    int endpoints;
};

Hookfleet__V1__Reason target_skip_reason(const struct target *target)
{
    if (target->question)
        return REASON(NONE);
    if (!target->webhook || target->webhook->deleted)
        return REASON(DELETED);
    return target->webhook->enabled ? REASON(NONE) : REASON(DISABLED);
}

static void target_free(void *value)
{
    struct target *target = value;
    g_clear_pointer(&target->webhook, webhook_unref);
    g_clear_pointer(&target->endpoint, endpoint_unref);
    g_free(target);
}

struct targets *targets_new(struct directory *directory, struct lanes *lanes,
                            const struct vault *vault)
{
    struct targets *targets = g_new(struct targets, 1);
    *targets = (struct targets){directory, lanes, vault,
                                g_hash_table_new_full(uuid_hash, uuid_equal, NULL, target_free), 0};
    return targets;
}

void targets_free(struct targets *targets)
{
    g_hash_table_unref(targets->by_id);
    g_free(targets);
}

static void drop_endpoint(struct targets *targets, struct target *target)
{
    targets->endpoints -= target->endpoint != NULL;
    g_clear_pointer(&target->endpoint, endpoint_unref);
}

/* `version` is one that a delivery carries, or -1. */
static void refresh(struct targets *targets, struct target *target, int64_t version, int64_t now)
{
    struct webhook *webhook = catalog_webhook(directory_catalog(targets->directory), &target->id);
    if (version > target->asked_version && (!webhook || version > webhook->version)) {
        target->asked_version = version;
        target->question = directory_ask(targets->directory);
    } else if (directory_has_answered(targets->directory, target->question)) {
        target->question = 0;
    }
    bool unsure = target->question || !webhook;
    if (webhook == target->webhook && unsure == target->lane.limits.unsure)
        return;

    if (webhook != target->webhook) {
        drop_endpoint(targets, target);
        g_clear_pointer(&target->webhook, webhook_unref);
        target->webhook = webhook ? webhook_ref(webhook) : NULL;
    }
    struct lane_limits limits = {.max_concurrency = webhook ? webhook->max_concurrency : 1,
                                 .rate = webhook ? webhook->rate_per_second : 0,
                                 .paused = !unsure && webhook->paused,
                                 .unsure = unsure};
    lanes_set_limits(targets->lanes, &target->lane, limits, now);
}

struct target *targets_for(struct targets *targets, const delivery_t *delivery, int64_t now)
{
    struct uuid id = delivery_webhook(delivery);
    struct target *target = g_hash_table_lookup(targets->by_id, &id);
    if (!target) {
        target = g_new(struct target, 1);
        *target = (struct target){.id = id, .asked_version = -1};
        lane_init(&target->lane);
        g_hash_table_insert(targets->by_id, &target->id, target);
    }
    refresh(targets, target, MAX(delivery->webhook_version, 0), now);
    return target;
}

bool targets_refresh(struct targets *targets, int64_t now)
{
    bool has_skips = false;
    for (const GList *link = lanes_busy(targets->lanes)->head; link; link = link->next) {
        struct target *target = link->data;
        refresh(targets, target, -1, now);
        has_skips |= target->lane.waiting.head && target_skip_reason(target) != REASON(NONE);
    }
    return has_skips;
}

struct endpoint *targets_endpoint(struct targets *targets, struct target *target, GError **error)
{
    if (!target->endpoint) {
        target->endpoint = endpoint_new(target->webhook, targets->vault, error);
        targets->endpoints += target->endpoint != NULL;
    }
    return target->endpoint;
}

void targets_rest(struct targets *targets, struct target *target, int64_t now)
{
    if (targets->endpoints <= MAX_ENDPOINTS || target->lane.place.busy.data)
        return;
    drop_endpoint(targets, target);
    if (lane_is_plain(&target->lane, now) && lanes_welcome_newcomers(targets->lanes))
        g_hash_table_remove(targets->by_id, &target->id);
}

void targets_sweep(struct targets *targets, int64_t now)
{
    GHashTableIter each;
    void *target = NULL;
    for (g_hash_table_iter_init(&each, targets->by_id);
         g_hash_table_iter_next(&each, NULL, &target);) {
        if (lane_is_spent(&((struct target *)target)->lane, now)) {
            drop_endpoint(targets, target);
            g_hash_table_iter_remove(&each);
        }
    }
}
