/* An announcement is the result that says only that a delivery has been made. Its row costs more
 * than twice as much if it is written and then updated, than if it is written once. So while the
 * load is heavy, announcements wait in a table of their own, a batch to a row, for a few seconds.
 * By then most of their deliveries have a row, and only the others get one. History counts as
 * incomplete meanwhile.
 *
 * This moves them on, with a connection of its own. Any recorder moves any other's. */
#pragma once

#include "common/db/worker.h"

/* Fewer results than this in a batch are a light load. */
#define HEAVY_RESULTS 500

struct announcements;

struct announcements *announcements_new(uv_loop_t *loop, const char *database_url);
void announcements_free(struct announcements *announcements);

/* Call after each batch that has been written, even an empty one. */
void announcements_advance(struct announcements *announcements, guint results);
