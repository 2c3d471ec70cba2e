/* How the dispatcher's sockets and memory are divided: among accounts first, and then among an
 * account's lanes. For this folder. No I/O; times are on a steady clock. */
#pragma once

#include "dispatcher/lanes/job.h"
#include "dispatcher/lanes/share.h"

struct capacity {
    int max_sockets;
    size_t max_waiting_bytes;
    size_t max_recalled_bytes;
    size_t max_active_bytes;

    unsigned accounts;    /* in the fleet; any of them may have a record further down the topic */
    bool backlog_is_away; /* PostgreSQL is */
    bool is_behind;       /* the last job from the topic was late */
    struct usage usage;
    struct intake intake;
    uint64_t read_bytes; /* ever */

    uint64_t recall; /* counts the rounds of recalls */
    size_t promised; /* in this one */
};

int capacity_for_suspects(const struct capacity *capacity);

/* Whether any lane in that line could start a job; and whether one of this account could. */
bool capacity_has_room(const struct capacity *capacity, enum line line);
bool capacity_admits_account(const struct capacity *capacity, const struct share *share,
                             enum line line);

/* Whether the lane may have one more request under way. */
bool capacity_admits_lane(const struct capacity *capacity, const struct lane *lane, int64_t now);

/* Whether an unproven lane may try its next job outside the suspects' half. */
bool capacity_grants_trial(const struct capacity *capacity, const struct lane *lane);

/* Whether suspects hold few enough sockets that newcomers need not compete with them. */
bool capacity_is_calm(const struct capacity *capacity);

/* Counts a job from the topic. */
void capacity_note_read(struct capacity *capacity, struct share *share, const struct job *job);

/* Whether the account's records are what keeps others' waiting in the topic. */
bool capacity_is_flooded_by(const struct capacity *capacity, const struct share *share);

/* Whether reading should wait while this account's jobs wait for the process. */
bool capacity_waits_for(const struct capacity *capacity, const struct share *share);

/* How many bytes of jobs from the topic the account may keep waiting. */
size_t capacity_allowance(const struct capacity *capacity, const struct share *share);

/* Sets memory aside, in this round of recalls, for up to `count` jobs of `weight`. Returns for how
 * many. */
int capacity_promise(struct capacity *capacity, const struct lane *lane, int count, size_t weight,
                     int64_t now);
