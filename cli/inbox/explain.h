/* Says what the inbox would do with a captured request, and why. It prints no secret, and no
 * header's value but an event's id and type. */
#pragma once

#include "inbox/config/config.h"
#include "inbox/rules/capture.h"

/* Prints the verdict as of `now`. Returns whether the request would be answered 200. */
bool explain_request(const struct inbox_config *config, const struct source *source,
                     const struct capture *capture, int64_t now);
