#include "common/kafka/writing/send_queue.h"

struct send_window {
    GQueue waiting;
    int64_t waits_since_us;
    int unanswered;
    bool is_keyless;
};

struct send_queue {
    GPtrArray *windows; /* the keyless one, and then by partition */
    struct pace pace;
};

struct send_queue *send_queue_new(struct pace pace)
{
    struct send_queue *queue = g_new(struct send_queue, 1);
    *queue = (struct send_queue){g_ptr_array_new_with_free_func(g_free), pace};
    return queue;
}

void send_queue_free(struct send_queue *queue)
{
    g_ptr_array_unref(queue->windows);
    g_free(queue);
}

struct send_window *send_queue_window(struct send_queue *queue, int partition)
{
    guint index = (guint)(partition + 1);
    while (queue->windows->len <= index) {
        struct send_window *window = g_new0(struct send_window, 1);
        window->is_keyless = queue->windows->len == 0;
        g_ptr_array_add(queue->windows, window);
    }
    return queue->windows->pdata[index];
}

bool send_window_add(struct send_window *window, GList *link, int64_t now_us)
{
    g_queue_push_tail_link(&window->waiting, link);
    if (window->waiting.length > 1)
        return false;
    window->waits_since_us = now_us;
    return true;
}

void send_window_leave(struct send_window *window)
{
    window->unanswered--;
}

static int64_t window_due(const struct send_window *window)
{
    if (!window->waiting.head)
        return INT64_MAX;
    if (window->unanswered < SEND_MOST_IN_FLIGHT)
        return window->waits_since_us;
    return window->is_keyless ? window->waits_since_us + SEND_KEYLESS_US : INT64_MAX;
}

int64_t send_queue_due(const struct send_queue *queue)
{
    int64_t due = INT64_MAX;
    for (guint i = 0; i < queue->windows->len; i++)
        due = MIN(due, window_due(queue->windows->pdata[i]));
    return MAX(due, queue->pace.next_us);
}

static void window_take(struct send_window *window, GQueue *taken)
{
    window->unanswered += (int)window->waiting.length;
    while (window->waiting.head)
        g_queue_push_tail_link(taken, g_queue_pop_head_link(&window->waiting));
}

GQueue send_queue_take(struct send_queue *queue, int64_t now_us)
{
    GQueue taken = G_QUEUE_INIT;
    if (now_us < queue->pace.next_us)
        return taken;
    unsigned requests = 0;
    for (guint i = 0; i < queue->windows->len; i++) {
        if (window_due(queue->windows->pdata[i]) <= now_us) {
            window_take(queue->windows->pdata[i], &taken);
            requests++;
        }
    }
    pace_spend(&queue->pace, requests, taken.length, now_us);
    return taken;
}

GQueue send_queue_take_all(struct send_queue *queue)
{
    GQueue taken = G_QUEUE_INIT;
    for (guint i = 0; i < queue->windows->len; i++)
        window_take(queue->windows->pdata[i], &taken);
    return taken;
}
