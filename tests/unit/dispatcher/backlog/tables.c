#include "tests/unit/dispatcher/backlog/tables.h"

#include <string.h>

struct tables {
    GHashTable *queues; /* by webhook */
    GHashTable *rows;   /* by key: where each is in its queue */
    int64_t position;
    uint64_t changes;
};

struct queue {
    struct backlog_summary summary;
    uint64_t changed_in;
    GSequence *rows;
};

struct stored_row {
    struct found_row found;
    struct queue *queue;
};

struct uuid numbered_id(int64_t number)
{
    struct uuid id = {{0}};
    memcpy(id.bytes, &number, sizeof number);
    memcpy(id.bytes + sizeof number, &number, sizeof number);
    return id;
}

int64_t id_number(const struct uuid *id)
{
    int64_t number = 0;
    memcpy(&number, id->bytes, sizeof number);
    return number;
}

static void *key_of(struct row_key key)
{
    return GSIZE_TO_POINTER(id_number(&key.delivery) * 100 + key.attempts);
}

static int by_place(gconstpointer left, gconstpointer right, gpointer unused G_GNUC_UNUSED)
{
    struct row_place a = ((const struct stored_row *)left)->found.place;
    struct row_place b = ((const struct stored_row *)right)->found.place;
    int64_t difference = a.waiting_since - b.waiting_since ?: a.position - b.position;
    return (difference > 0) - (difference < 0);
}

static void queue_free(void *queue)
{
    g_sequence_free(((struct queue *)queue)->rows);
    g_free(queue);
}

struct tables *tables_new(void)
{
    struct tables *tables = g_new0(struct tables, 1);
    tables->queues = g_hash_table_new_full(uuid_hash, uuid_equal, NULL, queue_free);
    tables->rows = g_hash_table_new(NULL, NULL);
    return tables;
}

void tables_free(struct tables *tables)
{
    g_hash_table_unref(tables->queues);
    g_hash_table_unref(tables->rows);
    g_free(tables);
}

guint tables_rows(const struct tables *tables)
{
    return g_hash_table_size(tables->rows);
}

static void count(struct tables *tables, const struct stored_row *row, int sign)
{
    row->queue->summary.count += sign;
    row->queue->summary.bytes += sign * (int64_t)row->found.record.size;
    row->queue->changed_in = ++tables->changes;
}

bool tables_insert(struct tables *tables, struct uuid webhook, struct row_key key,
                   int64_t waiting_since, struct span record)
{
    if (g_hash_table_contains(tables->rows, key_of(key)))
        return false;
    struct queue *queue = g_hash_table_lookup(tables->queues, &webhook);
    if (!queue) {
        queue = g_new(struct queue, 1);
        *queue = (struct queue){.summary.webhook = webhook, .rows = g_sequence_new(g_free)};
        g_hash_table_insert(tables->queues, &queue->summary.webhook, queue);
    }
    struct stored_row *row = g_new(struct stored_row, 1);
    *row = (struct stored_row){{0, {waiting_since, ++tables->position}, key, record}, queue};
    g_hash_table_insert(tables->rows, key_of(key),
                        g_sequence_insert_sorted(queue->rows, row, by_place, NULL));
    count(tables, row, 1);
    return true;
}

static void read_pages(const struct tables *tables, struct round *round)
{
    g_autoptr(GHashTable) in_hand = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < round->in_hand->len; i++)
        g_hash_table_add(in_hand, &g_array_index(round->in_hand, int64_t, i));
    size_t bytes = 0;
    for (guint i = 0; i < round->requests->len; i++) {
        struct page_request request = g_array_index(round->requests, struct page_request, i);
        const struct queue *queue = g_hash_table_lookup(tables->queues, &request.webhook);
        struct stored_row after = {.found.place = request.after};
        for (GSequenceIter *at = queue ? g_sequence_search(queue->rows, &after, by_place, NULL)
                                       : NULL;
             at && !g_sequence_iter_is_end(at) && request.limit > 0;
             at = g_sequence_iter_next(at)) {
            struct found_row found = ((struct stored_row *)g_sequence_get(at))->found;
            if (request.waiting_by && found.place.waiting_since > request.waiting_by)
                break;
            if (g_hash_table_contains(in_hand, &found.place.position))
                continue;
            found.request = i;
            if (bytes >= round->max_bytes)
                found.record = (struct span){0};
            bytes += found.record.size;
            g_array_append_val(round->rows, found);
            request.limit--;
        }
    }
}

static void delete_row(struct tables *tables, struct row_key key)
{
    GSequenceIter *at = g_hash_table_lookup(tables->rows, key_of(key));
    if (!at)
        return;
    const struct stored_row *row = g_sequence_get(at);
    struct queue *queue = row->queue;
    count(tables, row, -1);
    g_sequence_remove(at);
    g_hash_table_remove(tables->rows, key_of(key));
    if (queue->summary.count == 0)
        g_hash_table_remove(tables->queues, &queue->summary.webhook);
}

static void store_cause(struct tables *tables, const struct cause_update *update)
{
    struct queue *queue = g_hash_table_lookup(tables->queues, &update->webhook);
    if (!queue)
        return;
    queue->summary.cause = update->cause;
    queue->changed_in = ++tables->changes;
}

void tables_run(struct tables *tables, struct round *round, uint64_t *seen)
{
    if (round->requests->len > 0)
        read_pages(tables, round);
    for (guint i = 0; i < round->finished->len; i++)
        delete_row(tables, g_array_index(round->finished, struct row_key, i));
    for (guint i = 0; i < round->causes->len; i++)
        store_cause(tables, &g_array_index(round->causes, struct cause_update, i));

    GHashTableIter each;
    struct queue *queue = NULL;
    for (g_hash_table_iter_init(&each, tables->queues);
         g_hash_table_iter_next(&each, NULL, (void **)&queue);) {
        if (!round->is_whole && queue->changed_in <= *seen)
            continue;
        const struct stored_row *oldest = g_sequence_get(g_sequence_get_begin_iter(queue->rows));
        queue->summary.oldest_at = oldest->found.place.waiting_since;
        g_array_append_val(round->summaries, queue->summary);
    }
    *seen = tables->changes;
}
