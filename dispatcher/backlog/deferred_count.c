#include "dispatcher/backlog/deferred_count.h"

/* Returns are counted by the tenth of the shortest hop, which bounds the memory. */
#define TICKS_PER_HOP 10

struct deferred_count {
    int64_t shortest_hop;
    int64_t tick;
    GTree *returns; /* of struct wave, earliest first */
    int64_t count;
};

struct wave {
    int64_t back_at;
    int64_t count;
};

static int wave_compare(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    int64_t a = ((const struct wave *)left)->back_at;
    int64_t b = ((const struct wave *)right)->back_at;
    return (a > b) - (a < b);
}

struct deferred_count *deferred_count_new(const struct retry_schedule *schedule)
{
    struct deferred_count *deferred = g_new(struct deferred_count, 1);
    *deferred = (struct deferred_count){
        .shortest_hop = schedule->hops[0].delay,
        .tick = MAX(schedule->hops[0].delay / TICKS_PER_HOP, 1),
        .returns = g_tree_new_full(wave_compare, NULL, g_free, NULL),
    };
    return deferred;
}

void deferred_count_free(struct deferred_count *deferred)
{
    g_tree_unref(deferred->returns);
    g_free(deferred);
}

void deferred_count_add(struct deferred_count *deferred, int64_t now, int64_t wait)
{
    /* A wait ends on a whole hop. */
    int64_t hops = (wait + deferred->shortest_hop - 1) / deferred->shortest_hop;
    int64_t back_at = now + hops * deferred->shortest_hop;
    struct wave wanted = {.back_at = back_at - back_at % deferred->tick};
    struct wave *wave = g_tree_lookup(deferred->returns, &wanted);
    if (!wave) {
        wave = g_memdup2(&wanted, sizeof wanted);
        g_tree_insert(deferred->returns, wave, wave);
    }
    wave->count++;
    deferred->count++;
}

int64_t deferred_count_at(struct deferred_count *deferred, int64_t now)
{
    for (GTreeNode *first; (first = g_tree_node_first(deferred->returns));) {
        const struct wave *wave = g_tree_node_key(first);
        if (wave->back_at > now)
            break;
        deferred->count -= wave->count;
        g_tree_remove(deferred->returns, wave);
    }
    return deferred->count;
}
