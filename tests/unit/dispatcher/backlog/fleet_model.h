/* A fleet in miniature, a seeded step at a time. Each dispatcher in it is the real lanes, drain and
 * ledger of tickets. Kafka, PostgreSQL, the recorder and the endpoints are models, in which each
 * write is first stored and then acknowledged, so that a mishap can fall between the two. */
#pragma once

#include <glib.h>

/* By this step every delivery has normally ended. */
#define MODEL_STEPS 160

enum mishap {
    DISPATCHER_CRASHES,
    TWO_OWNERS, /* a dispatcher goes on for a while after its partition has passed to another */
    RECORDER_CRASHES,
    ROUND_FAILS, /* before or after PostgreSQL has carried it out */
    REBALANCE,
    MISHAPS,
};

/* Faults in the protocol, to show that the verdict can fail. */
enum flaw {
    NO_FLAW,
    ROW_GOES_BEFORE_ITS_OUTCOME,
    TICKET_ENDS_BEFORE_PARKING,
    POSITION_IS_KEPT_APART,
    NEW_OWNER_READS_ONLY_NEWS,
    CURSOR_NEVER_GOES_BACK,
};

struct verdict {
    int lost;     /* deliveries with no end in history, and no row */
    int stranded; /* rows that stay for good */
    int revived;  /* rows that were made again from one parked record */
    int repeated; /* attempts that were made twice */
    int parked;
};

struct model;
struct model *model_new(guint32 seed, enum flaw flaw);
void model_run(struct model *model, int steps);
void model_suffer(struct model *model, enum mishap mishap);

/* Runs until nothing more happens, and frees it. */
struct verdict model_finish(struct model *model);
