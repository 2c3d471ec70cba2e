#include "api/rules/fair_queue.h"

/* Exists while it has work, waiting or running. */
struct fair_owner {
    GList in_round; /* while it has work waiting */
    GQueue waiting;
    guint running;
    char name[];
};

struct fair_queue {
    GHashTable *owners; /* by name */
    GQueue round;
    guint free_workers;
};

struct fair_queue *fair_queue_new(guint workers)
{
    struct fair_queue *queue = g_new(struct fair_queue, 1);
    *queue =
        (struct fair_queue){.owners = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                            .free_workers = workers};
    return queue;
}

void fair_queue_free(struct fair_queue *queue)
{
    g_hash_table_unref(queue->owners);
    g_free(queue);
}

void fair_queue_push(struct fair_queue *queue, const char *owner, void *work)
{
    struct fair_owner *known = g_hash_table_lookup(queue->owners, owner);
    if (!known) {
        known = g_malloc0(sizeof *known + strlen(owner) + 1);
        known->in_round.data = known;
        g_stpcpy(known->name, owner);
        g_hash_table_insert(queue->owners, known->name, known);
    }
    if (!known->waiting.head)
        g_queue_push_tail_link(&queue->round, &known->in_round);
    g_queue_push_tail(&known->waiting, work);
}

/* The first in the round of those that hold the fewest workers. Few hold any, so it is quick. */
static struct fair_owner *least_served(const struct fair_queue *queue)
{
    struct fair_owner *least = NULL;
    for (const GList *link = queue->round.head; link && !(least && least->running == 0);
         link = link->next) {
        struct fair_owner *owner = link->data;
        if (!least || owner->running < least->running)
            least = owner;
    }
    return least;
}

void *fair_queue_pop(struct fair_queue *queue, struct fair_owner **owner)
{
    struct fair_owner *next = least_served(queue);
    if (!next || next->running >= queue->free_workers)
        return NULL;
    void *work = g_queue_pop_head(&next->waiting);
    g_queue_unlink(&queue->round, &next->in_round);
    if (next->waiting.head)
        g_queue_push_tail_link(&queue->round, &next->in_round);
    next->running++;
    queue->free_workers--;
    *owner = next;
    return work;
}

void fair_queue_finish(struct fair_queue *queue, struct fair_owner *owner)
{
    queue->free_workers++;
    if (--owner->running == 0 && !owner->waiting.head)
        g_hash_table_remove(queue->owners, owner->name);
}
