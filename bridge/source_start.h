/* What a source does before it joins its group: it learns its cluster's id, and applies `startAt`.
 * For the loop's thread only.
 *
 * `startAt` must not apply to a partition or a topic that is made later, or its first records would
 * be passed over. So it is applied once for each entry of `topics`, to the partitions that exist
 * then. Their starts go to the positions topic as copies of commits (position_copies.h), and after
 * them a mark for the entry, as its partition -1. A partition with no position is then always new,
 * and is read from its first record.
 *
 * While either cluster does not answer, or refuses, the role is not ready and it tries again. */
#pragma once

#include "bridge/config/config.h"
#include "common/kafka/stage.h"

struct source_start;

/* Calls `done` once. */
struct source_start *source_start_new(struct stage *stage, const struct bridge_source *source,
                                      struct callback done);

/* The loop must not turn again. */
void source_start_free(struct source_start *start);

/* From `done` on. */
const char *source_start_cluster_id(const struct source_start *start);
