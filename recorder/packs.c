#include "recorder/packs.h"

#include "common/base/clock.h"

static int64_t day_of(const body_t *body)
{
    return uuid_instant((const struct uuid *)body->id.data) / DAY_MS;
}

guint pack_fill(GByteArray *pack, const GPtrArray *bodies, guint first)
{
    g_byte_array_set_size(pack, 0);
    guint end = first;
    for (; end < bodies->len; end++) {
        const body_t *body = bodies->pdata[end];
        if (end > first && (pack->len + body->bytes.len > PACK_BYTES ||
                            day_of(body) != day_of(bodies->pdata[first])))
            break;
        g_byte_array_append(pack, body->bytes.data, (guint)body->bytes.len);
    }
    return end;
}
