/* Counts the deliveries that this process has deferred and that are not due back yet. In a retry
 * topic they look like retries, so only here can they be told apart. No I/O. */
#pragma once

#include "common/rules/retry.h"

struct deferred_count;

struct deferred_count *deferred_count_new(const struct retry_schedule *schedule);
void deferred_count_free(struct deferred_count *deferred);

void deferred_count_add(struct deferred_count *deferred, int64_t now, int64_t wait);

/* Forgets those that are due back, and gives the number of the rest. */
int64_t deferred_count_at(struct deferred_count *deferred, int64_t now);
