/* How long the fleet's topics can keep a record. */
#pragma once

#include "common/kafka/client.h"

/* Asks the cluster, and blocks. `longest` is negative if a topic keeps records for ever. */
MUST_CHECK bool expiry_of_topics(const struct settings *settings, int64_t *longest, GError **error);
