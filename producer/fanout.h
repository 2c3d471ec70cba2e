/* Turns events into deliveries, each in its account's turn (turns.h). An event goes to the results
 * topic, for the log, and a delivery to the deliveries topic for each webhook. A delivery's PENDING
 * result follows once Kafka has it, so history never waits for one that was not written. */
#pragma once

#include "common/kafka/stage.h"
#include "common/rules/event.h"
#include "producer/routes.h"

/* What an event is to be matched against, as things stood when it was read. */
struct routing {
    struct routes *routes;
    bool is_replay;              /* it goes only to those that it missed (outage.h) */
    struct routes *first_routes; /* that it then met; NULL if its account was unknown */
};

struct fanout;

struct fanout *fanout_new(struct stage *stage, const struct settings *settings);
void fanout_free(struct fanout *fanout);

/* Takes the record's ticket, and copies the rest. Gives the event an id if it has none. */
void fanout_add(struct fanout *fanout, const struct record *record, struct event *event,
                struct routing routing);

/* Works for a few milliseconds at most. Call it after adding, and when the consumer's `readable` is
 * called. */
void fanout_advance(struct fanout *fanout);

bool fanout_is_full(const struct fanout *fanout);

/* Leaves the events that have not started to the next owner of a partition that is leaving. */
void fanout_abandon(struct fanout *fanout, const struct partition *partition);
