#include "dispatcher/backlog.h"

/* Returns are counted by the tenth of the shortest hop, which bounds the memory. */
#define TICKS_PER_HOP 10

struct backlog {
    int64_t shortest_hop;
    int64_t tick;
    GTree *returns; /* of struct batch, earliest first */
    int64_t count;
};

struct batch {
    int64_t back_at;
    int64_t count;
};

static int batch_compare(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    int64_t a = ((const struct batch *)left)->back_at;
    int64_t b = ((const struct batch *)right)->back_at;
    return (a > b) - (a < b);
}

struct backlog *backlog_new(const struct retry_schedule *schedule)
{
    struct backlog *backlog = g_new(struct backlog, 1);
    *backlog = (struct backlog){
        .shortest_hop = schedule->hops[0].delay,
        .tick = MAX(schedule->hops[0].delay / TICKS_PER_HOP, 1),
        .returns = g_tree_new_full(batch_compare, NULL, g_free, NULL),
    };
    return backlog;
}

void backlog_free(struct backlog *backlog)
{
    g_tree_unref(backlog->returns);
    g_free(backlog);
}

void backlog_add(struct backlog *backlog, int64_t now, int64_t wait)
{
    /* A wait ends on a whole hop. */
    int64_t hops = (wait + backlog->shortest_hop - 1) / backlog->shortest_hop;
    int64_t back_at = now + hops * backlog->shortest_hop;
    struct batch wanted = {.back_at = back_at - back_at % backlog->tick};
    struct batch *batch = g_tree_lookup(backlog->returns, &wanted);
    if (!batch) {
        batch = g_memdup2(&wanted, sizeof wanted);
        g_tree_insert(backlog->returns, batch, batch);
    }
    batch->count++;
    backlog->count++;
}

int64_t backlog_count(struct backlog *backlog, int64_t now)
{
    for (GTreeNode *first; (first = g_tree_node_first(backlog->returns));) {
        const struct batch *batch = g_tree_node_key(first);
        if (batch->back_at > now)
            break;
        backlog->count -= batch->count;
        g_tree_remove(backlog->returns, batch);
    }
    return backlog->count;
}
