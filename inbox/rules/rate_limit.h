/* How long an API asks to be left alone. No I/O. */
#pragma once

#include "common/http/client.h"

/* From the status, Retry-After, RateLimit-*, X-RateLimit-* and RateLimit. 0 if there is no need to
 * pause, and an hour at most. */
int64_t rate_limit_pause(const struct http_reply *reply, int64_t now);
