/* What goes into a lane and what comes out of it. */
#pragma once

#include "common/base/clock.h"

struct lane;

/* A delivery in a lane. Its owner fills in the first group. */
struct job {
    size_t weight;    /* bytes of memory */
    bool is_recalled; /* from the backlog, which still has it */
    bool is_late;     /* it had waited in the topic, so others may be waiting behind it */

    GList link;
    struct lane *lane;
    int64_t since; /* its arrival, and then its start */
};

struct lane_limits {
    int max_concurrency;
    double rate; /* a second; 0 means no limit */
    bool paused; /* nothing starts, and nothing is kept */
    bool unsure; /* nothing starts, but that is about to change */
    bool ended;  /* its owner skips its jobs, and offers none */
};

enum lane_outcome {
    LANE_SUCCEEDED,
    LANE_FAILED,
    LANE_OVERLOADED, /* a timeout, or an answer that asks for less */
    LANE_NOT_TRIED,  /* a fault on our side: the job is parked */
};

enum wait_cause {
    WAIT_BUSY, /* the endpoint answers, but more slowly than its events come */
    WAIT_RATE,
    WAIT_FAILING,
    WAIT_PAUSED,
    WAIT_FAULT, /* on our side */
    WAIT_SHARE, /* it is others' turn */
    WAIT_ORDER, /* behind the heads of their lines; never a lane's own cause */
    WAIT_CAUSES,
};
