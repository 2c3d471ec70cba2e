#include "inbox/work/outage.h"

#include "common/base/log.h"

void outage_init(struct outage *outage, const char *source, const char *handler)
{
    *outage = (struct outage){.source = source, .handler = handler};
    g_mutex_init(&outage->lock);
}

void outage_clear(struct outage *outage)
{
    g_mutex_clear(&outage->lock);
}

bool outage_admits(struct outage *outage, struct worker_pool *pool)
{
    g_mutex_lock(&outage->lock);
    int64_t wait = backoff_admit(&outage->backoff, clock_steady());
    g_mutex_unlock(&outage->lock);
    if (wait)
        worker_pool_wake(pool, wait);
    return wait == 0;
}

int64_t outage_note_call(struct outage *outage, const char *id, int64_t age, const GError *failure)
{
    if (!error_is(failure, ERROR_UNAVAILABLE)) {
        outage_end(outage);
        return 0;
    }
    g_mutex_lock(&outage->lock);
    bool began = backoff_note_unavailable(&outage->backoff, g_str_hash(id), clock_steady());
    g_mutex_unlock(&outage->lock);
    if (began)
        log_warn("%s: %s is unavailable; backing off", outage->source, outage->handler);
    return backoff_item_wait(age);
}

void outage_end(struct outage *outage)
{
    g_mutex_lock(&outage->lock);
    bool held_back = backoff_end(&outage->backoff);
    g_mutex_unlock(&outage->lock);
    if (held_back)
        log_info("%s: no longer backing off from %s", outage->source, outage->handler);
}

int64_t outage_length(struct outage *outage)
{
    g_mutex_lock(&outage->lock);
    int64_t length = backoff_length(&outage->backoff, clock_steady());
    g_mutex_unlock(&outage->lock);
    return length;
}
