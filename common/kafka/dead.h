/* The dead topic. A record there keeps the original's key, value and headers, and gains these. */
#pragma once

#define DEAD_REASON "reason"
#define DEAD_ORIGIN_TOPIC "origin-topic"
#define DEAD_ORIGIN_PARTITION "origin-partition"
#define DEAD_ORIGIN_OFFSET "origin-offset"
#define DEAD_ORIGIN_TIMESTAMP "origin-timestamp" /* Unix milliseconds */

/* Present only if the original could not fit and was cut; holds its size in bytes, or "unknown" if
 * it was too large to read at all. */
#define DEAD_CUT_FROM "cut-from"

/* Present only on a record that the bridge could not map. */
#define DEAD_BRIDGE_SOURCE "bridge-source"
#define DEAD_ORIGIN_CLUSTER "origin-cluster"
