/* Checks a consumer's positions against their partitions while it reads: every few seconds, and at
 * once for a partition that is in doubt. librdkafka fetches on by offset whatever has happened to a
 * topic, so nothing else shows one that was made anew and has grown past that offset. An inner part
 * of consumer.h. */
#pragma once

#include "common/kafka/reading/assignment.h"

struct position_watch;

/* Borrows its arguments. */
struct position_watch *position_watch_new(const struct member *member,
                                          struct assignment *assignment);

/* Waits for a check that is under way. */
void position_watch_free(struct position_watch *watch);

/* Call it a few times a second. */
void position_watch_tick(struct position_watch *watch);
