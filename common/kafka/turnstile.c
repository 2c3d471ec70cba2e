#include "common/kafka/turnstile.h"

bool turnstile_enter(struct turnstile *turnstile, GList *link, int64_t now_us)
{
    if (now_us >= turnstile->batch_closes_us) {
        if (turnstile->unanswered >= TURNSTILE_IN_FLIGHT) {
            g_queue_push_tail_link(&turnstile->held, link);
            return false;
        }
        turnstile->batch_closes_us = now_us + turnstile->linger_us;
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
        turnstile->batch_closes_us = now_us + turnstile->linger_us;
    }
    return released;
}
