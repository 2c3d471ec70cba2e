#include "common/kafka/turnstile.h"

static void open_batch(struct turnstile *turnstile, int64_t now_us)
{
    turnstile->batch_closes_us = now_us + TURNSTILE_LINGER_MS * G_TIME_SPAN_MILLISECOND;
}

bool turnstile_enter(struct turnstile *turnstile, GList *link, int64_t now_us)
{
    if (now_us >= turnstile->batch_closes_us) {
        if (turnstile->unanswered >= TURNSTILE_IN_FLIGHT) {
            g_queue_push_tail_link(&turnstile->held, link);
            return false;
        }
        open_batch(turnstile, now_us);
    }
    turnstile->unanswered++;
    return true;
}

void turnstile_turn_back(struct turnstile *turnstile)
{
    turnstile->unanswered--;
}

GQueue turnstile_leave(struct turnstile *turnstile, int64_t now_us)
{
    GQueue released = G_QUEUE_INIT;
    if (--turnstile->unanswered < TURNSTILE_IN_FLIGHT && turnstile->held.head) {
        released = turnstile->held;
        g_queue_init(&turnstile->held);
        turnstile->unanswered += (int)released.length;
        open_batch(turnstile, now_us);
    }
    return released;
}
