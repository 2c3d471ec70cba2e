/* Turns events into the deliveries of ordered webhooks, as a loader's handler
 * (common/loader/load.h). It has a catalog of those webhooks alone, which it brings up to date for
 * each load. Unusable records, and the event log, are left to the producer's first consumer. */
#pragma once

#include "common/loader/load.h"

struct line_routing;
struct line_routing *line_routing_new(const struct settings *settings);
void line_routing_free(struct line_routing *routing);

MUST_CHECK bool line_routing_write(void *line_routing, struct db *db, const struct cargo *cargo,
                                   GError **error);

/* Adds the last load to the metrics. */
void line_routing_count(void *line_routing, int64_t took);
