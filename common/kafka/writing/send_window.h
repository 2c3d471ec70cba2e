/* Holds back the records for one partition while librdkafka could not send them anyway. An
 * idempotent client sends nothing more once five records of a partition are in flight, and if
 * others wait there past their linger, its broker thread spins until the answer comes. No I/O. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define SEND_WINDOW_IN_FLIGHT 5

struct send_window {
    int64_t linger_us; /* the client's; the rest starts zeroed */
    GQueue held;
    int unanswered;
    int64_t batch_closes_us;
};

/* True if the record may go to the client now. If not, `link` is kept for a later batch. */
bool send_window_enter(struct send_window *window, GList *link, int64_t now_us);

/* For a record that has just been let through, if the client would not take it. */
void send_window_turn_back(struct send_window *window);

/* Call once for each record that went, when the client has reported on it. Returns the held records
 * that may go now. */
GQueue send_window_leave(struct send_window *window, int64_t now_us);
