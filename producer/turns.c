#include "producer/turns.h"

/* Exists while its account has jobs, or is in the round. */
struct account_queue {
    GList in_round; /* `data` is NULL while it is not */
    GQueue waiting; /* of jobs that have not started */
    GQueue resumed; /* of jobs with a step to take; they take turns too */
    size_t started_bytes;
    int64_t credit;
    bool started_last;
    char account[];
};

struct turns {
    GHashTable *queues; /* by account */
    GQueue round;       /* of the queues that may have a step to take; it is the head's turn */
    size_t bytes;
    size_t started_bytes;
    guint runs;
};

struct turns *turns_new(void)
{
    struct turns *turns = g_new0(struct turns, 1);
    turns->queues = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    return turns;
}

void turns_free(struct turns *turns)
{
    g_hash_table_unref(turns->queues);
    g_free(turns);
}

static void join_round(struct turns *turns, struct account_queue *queue)
{
    if (queue->in_round.data)
        return;
    queue->in_round.data = queue;
    g_queue_push_tail_link(&turns->round, &queue->in_round);
}

void turns_add(struct turns *turns, const char *account, struct job *job)
{
    struct account_queue *queue = g_hash_table_lookup(turns->queues, account);
    if (!queue) {
        queue = g_malloc0(sizeof *queue + strlen(account) + 1);
        queue->credit = TURN_COST;
        g_stpcpy(queue->account, account);
        g_hash_table_insert(turns->queues, queue->account, queue);
    }
    struct job *last = (struct job *)queue->waiting.tail;
    if (last && last->partition == job->partition && last->offset + 1 == job->offset)
        last->ends_run = false;
    else
        turns->runs++;
    job->ends_run = true;
    job->queue = queue;
    turns->bytes += job->bytes;
    g_queue_push_tail_link(&queue->waiting, &job->link);
    join_round(turns, queue);
}

bool turns_are_full(const struct turns *turns)
{
    return turns->bytes >= TURNS_MOST_BYTES || turns->runs >= TURNS_MOST_RUNS;
}

/* An account holds no more than is left free, but can always have one event under way. So one that
 * cannot start has a job whose end will bring it back into the round. */
static bool can_start(const struct turns *turns, const struct account_queue *queue)
{
    return queue->waiting.head &&
           (queue->started_bytes == 0 ||
            queue->started_bytes + turns->started_bytes < TURNS_STARTED_BYTES);
}

static struct job *start(struct turns *turns, struct account_queue *queue)
{
    struct job *job = (struct job *)g_queue_pop_head_link(&queue->waiting);
    turns->runs -= job->ends_run;
    queue->started_bytes += job->bytes;
    turns->started_bytes += job->bytes;
    return job;
}

static void leave_round(struct turns *turns, struct account_queue *queue)
{
    g_queue_unlink(&turns->round, &queue->in_round);
    queue->in_round.data = NULL;
    if (queue->started_bytes == 0)
        g_hash_table_remove(turns->queues, queue->account);
}

struct job *turns_next(struct turns *turns, bool *starts)
{
    for (struct account_queue *queue; (queue = g_queue_peek_head(&turns->round));) {
        bool may_start = can_start(turns, queue);
        if (!may_start && !queue->resumed.head) {
            leave_round(turns, queue);
        } else if (queue->credit <= 0) {
            queue->credit += TURN_COST;
            g_queue_push_tail_link(&turns->round, g_queue_pop_head_link(&turns->round));
        } else {
            *starts = may_start && !(queue->started_last && queue->resumed.head);
            queue->started_last = *starts;
            return *starts ? start(turns, queue)
                           : (struct job *)g_queue_pop_head_link(&queue->resumed);
        }
    }
    return NULL;
}

void turns_charge(struct turns *turns, int64_t cost)
{
    ((struct account_queue *)g_queue_peek_head(&turns->round))->credit -= cost;
}

void turns_grow(struct turns *turns, struct job *job, size_t more_bytes)
{
    job->bytes += more_bytes;
    job->queue->started_bytes += more_bytes;
    turns->started_bytes += more_bytes;
    turns->bytes += more_bytes;
}

void turns_resume(struct turns *turns, struct job *job)
{
    g_queue_push_tail_link(&job->queue->resumed, &job->link);
    join_round(turns, job->queue);
}

void turns_end(struct turns *turns, struct job *job)
{
    job->queue->started_bytes -= job->bytes;
    turns->started_bytes -= job->bytes;
    turns->bytes -= job->bytes;
    join_round(turns, job->queue);
}

static void withdraw_from(struct turns *turns, struct account_queue *queue, const void *partition,
                          GQueue *withdrawn)
{
    for (GList *link = queue->waiting.head, *next; link; link = next) {
        struct job *job = (struct job *)link;
        next = link->next;
        if (job->partition != partition)
            continue;
        turns->runs -= job->ends_run;
        turns->bytes -= job->bytes;
        g_queue_unlink(&queue->waiting, link);
        g_queue_push_tail_link(withdrawn, link);
    }
}

GQueue turns_withdraw(struct turns *turns, const void *partition)
{
    GQueue withdrawn = G_QUEUE_INIT;
    GHashTableIter each;
    void *queue = NULL;
    for (g_hash_table_iter_init(&each, turns->queues); g_hash_table_iter_next(&each, NULL, &queue);)
        withdraw_from(turns, queue, partition, &withdrawn);
    return withdrawn;
}
