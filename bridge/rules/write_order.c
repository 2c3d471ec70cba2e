#include "bridge/rules/write_order.h"

/* A key, for as long as it has writes that are not written. */
struct key_line {
    GBytes *key;
    unsigned unwritten;
    bool is_open; /* its first write has been written */
    GQueue waiting;
};

static void line_free(void *data)
{
    struct key_line *line = data;
    g_bytes_unref(line->key);
    g_queue_clear(&line->waiting);
    g_free(line);
}

void write_order_init(struct write_order *order,
                      void (*send)(void *context, struct ordered_write *write), void *context)
{
    *order = (struct write_order){
        .send = send,
        .context = context,
        .lines = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, NULL, line_free),
    };
}

void write_order_clear(struct write_order *order)
{
    g_hash_table_unref(order->lines);
}

static void send_now(struct write_order *order, struct ordered_write *write)
{
    order->unanswered++;
    order->send(order->context, write);
}

static struct key_line *line_of(struct write_order *order, struct span key)
{
    g_autoptr(GBytes) bytes = g_bytes_new(key.data, key.size);
    struct key_line *line = g_hash_table_lookup(order->lines, bytes);
    if (!line) {
        line = g_new(struct key_line, 1);
        *line = (struct key_line){.key = g_bytes_ref(bytes)};
        g_hash_table_insert(order->lines, line->key, line);
    }
    return line;
}

static void admit(struct write_order *order, struct ordered_write *write)
{
    struct key_line *line = write->line = write->key.data ? line_of(order, write->key) : NULL;
    if (line && line->unwritten++ > 0 && !line->is_open)
        g_queue_push_tail(&line->waiting, write);
    else
        send_now(order, write);
}

void write_order_add(struct write_order *order, struct ordered_write *write)
{
    write->link = (GList){.data = write};
    g_queue_push_tail_link(&order->unwritten, &write->link);
    if (!order->is_halted)
        admit(order, write);
}

void write_order_written(struct write_order *order, struct ordered_write *write)
{
    order->unanswered--;
    g_queue_unlink(&order->unwritten, &write->link);
    struct key_line *line = order->is_halted ? NULL : write->line;
    if (!line)
        return;
    line->is_open = true;
    while (line->waiting.head)
        send_now(order, g_queue_pop_head(&line->waiting));
    if (--line->unwritten == 0)
        g_hash_table_remove(order->lines, line->key);
}

void write_order_failed(struct write_order *order)
{
    order->unanswered--;
    order->is_halted = true;
    g_hash_table_remove_all(order->lines);
}

void write_order_withdraw(struct write_order *order, struct ordered_write *write)
{
    g_queue_unlink(&order->unwritten, &write->link);
}

void write_order_resume(struct write_order *order)
{
    order->is_halted = false;
    for (GList *link = order->unwritten.head; link; link = link->next)
        admit(order, link->data);
}
