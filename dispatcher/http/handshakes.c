#include "dispatcher/http/handshakes.h"

#define WAIT_PART 10

static bool spend(struct handshakes *all, int64_t now)
{
    if (all->spent_until - now > (HANDSHAKES_SAVED - 1) * HANDSHAKE_EVERY_MS)
        return false;
    all->spent_until = MAX(all->spent_until, now) + HANDSHAKE_EVERY_MS;
    return true;
}

bool handshakes_enter(struct handshakes *all, struct handshake_turn *turn, int64_t now,
                      int64_t deadline)
{
    struct own_connections *own = turn->own;
    if (own->used > own->extra && !all->waiting.head && spend(all, now))
        own->extra++;
    if (own->used <= own->extra) {
        own->used++;
        return true;
    }
    turn->waits_until = now + (deadline - now) / WAIT_PART;
    turn->in_own = turn->in_all = (GList){.data = turn};
    g_queue_push_tail_link(&own->waiting, &turn->in_own);
    g_queue_push_tail_link(&all->waiting, &turn->in_all);
    return false;
}

static void *end_wait(struct handshakes *all, struct handshake_turn *turn)
{
    g_queue_unlink(&turn->own->waiting, &turn->in_own);
    g_queue_unlink(&all->waiting, &turn->in_all);
    turn->own->used++;
    return turn->request;
}

void *handshakes_leave(struct handshakes *all, struct own_connections *own)
{
    own->used--;
    return own->waiting.head ? end_wait(all, own->waiting.head->data) : NULL;
}

void handshakes_release(struct handshakes *all, int64_t now, void (*start)(void *request))
{
    for (GList *link = all->waiting.head, *next = NULL; link; link = next) {
        next = link->next;
        struct handshake_turn *turn = link->data;
        if (now >= turn->waits_until || spend(all, now)) {
            turn->own->extra++;
            start(end_wait(all, turn));
        }
    }
}
