/* What a source's newest records would become. It joins no group, and writes nothing. */
#pragma once

#include "bridge/config/config.h"

/* An object with `missingTopics` and `records`, the oldest first. The caller frees it. */
json_object *sample_take(const struct bridge_source *source, const struct settings *settings,
                         int64_t count, GError **error);
