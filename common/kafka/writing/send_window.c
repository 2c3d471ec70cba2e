#include "common/kafka/writing/send_window.h"

bool send_window_enter(struct send_window *window, GList *link, int64_t now_us)
{
    if (now_us >= window->batch_closes_us) {
        if (window->unanswered >= SEND_WINDOW_IN_FLIGHT) {
            g_queue_push_tail_link(&window->held, link);
            return false;
        }
        window->batch_closes_us = now_us + window->linger_us;
    }
    window->unanswered++;
    return true;
}

void send_window_turn_back(struct send_window *window)
{
    window->unanswered--;
}

GQueue send_window_leave(struct send_window *window, int64_t now_us)
{
    GQueue released = G_QUEUE_INIT;
    if (--window->unanswered < SEND_WINDOW_IN_FLIGHT && window->held.head) {
        released = window->held;
        g_queue_init(&window->held);
        window->unanswered += (int)released.length;
        window->batch_closes_us = now_us + window->linger_us;
    }
    return released;
}
