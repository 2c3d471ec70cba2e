/* Has a source's schemas at hand, and fetches one that is missing on another thread. For the loop's
 * thread only.
 *
 * While the registry does not answer it asks again every second, and /readyz says so. The role
 * stays ready, since its other sources go on. */
#pragma once

#include "bridge/rules/mapping.h"
#include "common/kafka/stage.h"

struct schema_fetcher;

struct schema_fetcher *schema_fetcher_new(const struct stage *stage,
                                          const struct bridge_source *source,
                                          struct callback fetched);

/* The loop must not turn again. */
void schema_fetcher_free(struct schema_fetcher *fetcher);

/* Valid until the loop turns. After NULL, `fetched` is called when it is worth asking again. */
const struct record_schema *schema_fetcher_get(struct schema_fetcher *fetcher, uint32_t id);
