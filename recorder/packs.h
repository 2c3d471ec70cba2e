/* Lays the bodies of events end to end in packs, which PostgreSQL then compresses. One body is too
 * short for that, and has less to gain. No I/O. */
#pragma once

#include "recorder/batch.h"

/* Reading one body can unpack this much. A larger body has a pack to itself. */
#define PACK_BYTES ((size_t)64 * 1024)

/* Fills `pack` from the bodies (body_t, sorted by id) that start at `first`, and returns the index
 * after the last that it took. It takes at least one, and all are of one day. */
guint pack_fill(GByteArray *pack, const GPtrArray *bodies, guint first);
