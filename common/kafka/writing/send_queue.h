/* Decides when a topic's records go to librdkafka. No I/O.
 *
 * Each partition's batch is a request of its own, and requests are paced (common/base/pace.h). So
 * in a light load a record goes at once, and in a heavy one records gather.
 *
 * They also gather while their partition has five in flight. An idempotent client sends no more
 * then, and if it is given more, its broker thread spins until the answer comes. */
#pragma once

#include "common/base/pace.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define SEND_MOST_IN_FLIGHT 5
#define SEND_KEYLESS_US 10000

/* The records of one partition. */
struct send_window;

struct send_queue;

struct send_queue *send_queue_new(struct pace pace);
void send_queue_free(struct send_queue *queue);

/* It lasts as long as the queue. -1 is for records that have no key. Those can go to any partition,
 * so they wait no longer than SEND_KEYLESS_US for the answers from one. */
struct send_window *send_queue_window(struct send_queue *queue, int partition);

/* True if that may have changed send_queue_due(). */
bool send_window_add(struct send_window *window, GList *link, int64_t now_us);

/* Call once for each record that was taken, when it has been answered or has failed. */
void send_window_leave(struct send_window *window);

/* When send_queue_take() will have something; INT64_MAX if nothing, or not before an answer. */
int64_t send_queue_due(const struct send_queue *queue);

/* The records that go now: each partition's together, and in their order. */
GQueue send_queue_take(struct send_queue *queue, int64_t now_us);

/* All that wait, whatever the pace and the answers. */
GQueue send_queue_take_all(struct send_queue *queue);
