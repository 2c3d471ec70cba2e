/* The Kafka half of `migrate`. */
#pragma once

#include "common/process/settings.h"

/* Creates the topics that are missing, gives the others the safeguards that they lack, and judges
 * them all. Waits for Kafka until `deadline`, on the steady clock. */
MUST_CHECK bool topics_migrate(const struct settings *settings, int64_t deadline, GError **error);
