/* The real lanes in a made-up world: a fake clock, one partition, the retry topics, the backlog
 * with its real drain, and scripted endpoints. The limits that must always hold are checked at
 * every start. */
#pragma once

#include "common/rules/retry.h"
#include "dispatcher/backlog/drain.h"
#include "dispatcher/lanes/lane_state.h"

#define HANGS (-1)
#define TIMEOUT_MS (15 * SECOND_MS)

/* A webhook. A test may change the first group at any time. */
struct site {
    int64_t latency; /* or HANGS */
    double failure_share;
    size_t weight;

    struct lane *lane;
    struct uuid id;
    int64_t emitted;
    int64_t delivered;
    int64_t failed;
    int64_t expired;
    int64_t parkings;
    int64_t longest_delay; /* from being emitted to a first attempt */
    int64_t delayed;       /* deliveries for which that was over 5 ms */
    int most_active;
    GArray *starts; /* times, if it has a rate limit */
};

struct world {
    int64_t now;
    int64_t review_every;
    GRand *random;
    bool backlog_is_away;
    int64_t rounds;
    int64_t parkings;
    int most_suspect_active;
    size_t most_waiting_bytes;

    struct lanes_options options;
    struct lanes *lanes;
    struct retry_schedule *schedule;
    GHashTable *accounts;
    GHashTable *parcels; /* all that have not ended */
    int64_t serial;
    GPtrArray *sites;
    GQueue topic;
    GSequence *agenda;
    int64_t reviewed_at;

    struct partition *partition;
    struct tables *tables;
    struct drain *drain;
    uint64_t snapshot;
    int64_t drained_at;
};

struct world *world_new(guint32 seed, int max_sockets);
void world_free(struct world *world);

struct site *world_add_site(struct world *world, int64_t latency, struct lane_limits limits);
void world_set_account(struct world *world, struct site *site, const char *account);
void world_emit(struct world *world, struct site *site, int64_t count);
void world_run(struct world *world, int64_t duration);

/* Runs until every delivery has ended, and returns how long that took. */
int64_t world_finish(struct world *world);
