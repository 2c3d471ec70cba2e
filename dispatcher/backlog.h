/* Counts the deliveries that this process has deferred and that are not due back yet. In a retry
 * topic they look like retries, so only here can they be told apart. No I/O. */
#pragma once

#include "common/rules/retry.h"

struct backlog;

struct backlog *backlog_new(const struct retry_schedule *schedule);
void backlog_free(struct backlog *backlog);

void backlog_add(struct backlog *backlog, int64_t now, int64_t wait);

/* Forgets those that are due back, and gives the number of the rest. */
int64_t backlog_count(struct backlog *backlog, int64_t now);
