/* The insides of a lane, for this folder and its tests. */
#pragma once

#include "dispatcher/lanes/job.h"
#include "dispatcher/lanes/share.h"

enum lane_record {
    LANE_UNPROVEN,
    LANE_SOUND,
    LANE_SLOW,    /* it succeeds, but holds sockets for long */
    LANE_FAILING, /* it fails slowly. Quick failures cost nobody else anything */
};

/* Where lanes.h keeps a lane. */
struct lane_place {
    enum line line; /* of its account, that `turn` is in */
    GList turn;
    GSequenceIter *paced;
    GList busy; /* `data` is NULL unless it has jobs, waiting or started */
    bool suspect;
};

struct lane {
    void *owner;
    struct share *share;
    struct lane_limits limits;
    struct usage usage;
    GQueue waiting;  /* from the topic */
    GQueue recalled; /* from the backlog. The two take turns */
    bool is_backlogs_turn;
    bool has_backlog;

    enum lane_record record;
    int window; /* concurrency that the endpoint has shown it can take */
    double latency;
    double next_start;   /* under the rate limit */
    int64_t woke_at;     /* from idleness or failure; its pace is unknown just after */
    int64_t progress_at; /* when a job last finished, or it began to wait for one to */
    int64_t finished_at;
    char *fault; /* on our side, if that is how its last job ended */
    int64_t fault_at;

    struct lane_place place;
};
