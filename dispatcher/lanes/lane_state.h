/* The insides of a lane, for this folder and its tests. */
#pragma once

#include "dispatcher/lanes/lane.h"

enum lane_record {
    LANE_UNPROVEN,
    LANE_SOUND,
    LANE_SLOW,    /* it succeeds, but holds sockets for long */
    LANE_FAILING, /* it fails slowly. Quick failures cost nobody else anything */
};

/* What deferral.h remembers of a lane. */
struct congestion {
    int64_t since;
    int64_t until;     /* when all that has been deferred should be back */
    int64_t slots;     /* jobs that are away with a turn set aside */
    int64_t slots_end; /* when those should be back */
    double size_at;    /* this far ahead of now is the horizon that the backlog's size calls for */
    double lump_at;    /* likewise, by how much deferrals have outrun a gentle pace */
    double scatter;
};

/* Where lanes.h keeps a lane. */
struct lane_place {
    GQueue *line; /* that `turn` is in, if any */
    GList turn;
    GSequenceIter *paced;
    GList busy; /* `data` is NULL unless it has jobs, waiting or started */
    bool suspect;
    bool starved; /* of sockets, when it last could have started a job */
};

struct lane {
    void *owner;
    struct lane_limits limits;
    GQueue waiting;
    size_t waiting_bytes;
    int active;
    size_t active_bytes;

    enum lane_record record;
    int window; /* concurrency that the endpoint has shown it can take */
    double latency;
    double next_start;   /* under the rate limit */
    int64_t woke_at;     /* from idleness or failure; its pace is unknown just after */
    int64_t progress_at; /* when a job last finished, or it began to wait for one to */
    int64_t finished_at;

    struct congestion congestion;
    struct lane_place place;
};

void lane_init(struct lane *lane);

bool lane_has_room(const struct lane *lane);

/* How long the rate limit still holds it back. */
int64_t lane_pace_wait(const struct lane *lane, int64_t now);

void lane_note_start(struct lane *lane, int64_t now);
void lane_note_outcome(struct lane *lane, enum lane_outcome outcome, int64_t duration, int64_t now);

/* Whether a job finished just now, as its pace goes. */
bool lane_is_moving(const struct lane *lane, int64_t now);

/* Whether its sockets may be held for long, so that they count against the failing lanes' share. */
bool lane_is_suspect(const struct lane *lane, int64_t now);

/* Whether its endpoint has yet to answer, or last failed slowly. */
bool lane_is_unanswered(const struct lane *lane);

/* Jobs a millisecond that it can be expected to finish; above 0. */
double lane_capacity(const struct lane *lane, int64_t now);

/* Whether the rate limit is what sets its capacity, which then holds for as long as one likes. */
bool lane_is_steady(const struct lane *lane, int64_t now);

/* How long a job would wait with `ahead` others before it. */
double lane_wait_behind(const struct lane *lane, int64_t ahead, int64_t now);
