/* A model of one webhook's lines in PostgreSQL, as hookfleet.serve_lines() keeps them. */
#pragma once

#include "dispatcher/order/line_round.h"

#define LINES 3
#define EACH_LINE 6

/* Each takes one of the protocol's safeguards away. */
enum plant {
    PLANT_NOTHING,
    PLANT_NO_LEASE,
    PLANT_LATE_ROUNDS_COUNT,
    PLANT_STEPS_STORED_TWICE,
    PLANT_STARTS_UNCHECKED,
    PLANTS
};

/* A delivery's id, and its record, begin with its number in its line. */
struct model {
    enum plant plant;
    struct {
        int head;
        int end; /* just past the tail */
        unsigned attempts;
        int64_t due_at;
    } lines[LINES];
    int holder;
    int64_t holder_round;
    int64_t leased_until;
};

void model_join(struct model *model, int line, int64_t now);
int model_count(const struct model *model);

/* Carries a round out for the holder with that number, which is not 0. */
void model_run(struct model *model, int holder, struct line_round *round, int64_t now);
