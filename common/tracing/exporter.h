/* Sends spans to a collector in batches, from a thread of its own. Safe from any thread, and none
 * of them ever waits for the collector.
 *
 * A batch that the collector cannot take now is sent again, ever less often. One that it refuses is
 * dropped. So are new spans while the queue is full, and what is left soon after the stop. Each
 * drop is counted. */
#pragma once

#include "common/tracing/config.h"

struct exporter;

/* Borrows the config. */
struct exporter *exporter_start(const struct tracing_config *config);

/* Takes a span that otlp.h has packed. */
void exporter_add(struct exporter *exporter, GBytes *span);

/* Sends what is left, within a few seconds, and frees it. */
void exporter_finish(struct exporter *exporter);
