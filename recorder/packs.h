/* Lays the bodies of events end to end in packs, which PostgreSQL then compresses. One body is too
 * short for that, and has less to gain. No I/O. */
#pragma once

#include "recorder/batch.h"

/* Reading one body can unpack this much. A larger body has a pack to itself. */
#define PACK_BYTES ((size_t)64 * 1024)

/* Of the bodies (body_t, sorted by time), the index after the last in the pack that starts at
 * `first`. A pack has at least one, and all are of one day. */
guint pack_end(const GPtrArray *bodies, guint first);
