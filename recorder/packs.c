#include "recorder/packs.h"

#include "common/base/clock.h"

static int64_t day_of(const body_t *body)
{
    return uuid_instant((const struct uuid *)body->id.data) / DAY_MS;
}

guint pack_end(const GPtrArray *bodies, guint first)
{
    size_t size = 0;
    guint end = first;
    for (; end < bodies->len; end++) {
        const body_t *body = bodies->pdata[end];
        size += body->bytes.len;
        if (end > first && (size > PACK_BYTES || day_of(body) != day_of(bodies->pdata[first])))
            break;
    }
    return end;
}
