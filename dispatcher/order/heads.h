/* Decides which heads of lines a dispatcher reads, and whether it may start them, a round
 * (line_round.h) at a time. No I/O; times are on a steady clock.
 *
 * An ordered webhook is served by whoever owns its partition of the deliveries topic and has its
 * lease. A head that has been read is in hand, and nothing more of its line is read. When its
 * result is durable, a round stores its step, and can read the next in the same transaction.
 *
 * What can go wrong:
 * - Two dispatchers own the partition, as when one was frozen or partitions were added. The lease
 *   parts them: an attempt starts only if it must end before the lease does.
 * - The lease lapses, as when PostgreSQL is away. Another may have moved the lines on since, so the
 *   heads in hand never start, even once it is back. They are given back and read again.
 * - A round fails, having been stored or not. Its steps are sent again, and are stored once. If the
 *   partition has gone they are dropped, and the next owner repeats those heads.
 * - A round that was given up arrives after all. Its number has it refused. */
#pragma once

#include "common/kafka/reading/partition.h"
#include "dispatcher/backlog/causes.h"
#include "dispatcher/order/line_round.h"

/* A lease is this much longer than its webhook's timeout. */
#define LEASE_SLACK_MS (6 * SECOND_MS)

struct head;

/* What the dispatcher knows of a webhook. */
struct line_outlook {
    int64_t timeout;
    bool has_ended; /* it is disabled or deleted */
    enum wait_cause cause;
    const char *detail; /* or NULL */
};

struct heads_host {
    /* The webhook's partition, if this process has it and it is not leaving; else NULL. */
    struct partition *(*partition_of)(void *context, const struct uuid *webhook);

    struct line_outlook (*look)(void *context, const struct uuid *webhook, bool has_due_heads,
                                int64_t now);

    /* How many heads of about that size the webhook could use now, up to `most`. */
    int (*appetite)(void *context, const struct uuid *webhook, int most, size_t size, int64_t now);

    /* Takes a head, with one hold on it, and must name it. The record is borrowed. */
    void (*take)(void *context, struct head *head, const struct found_head *found);

    /* A head has left the host's hands, so there may be a round to make. */
    void (*wake)(void *context);

    /* It will not ask about the webhook until that has lines again. */
    void (*forget)(void *context, const struct uuid *webhook);
    void *context;
};

struct heads;

/* Copies `host`. Freeing it frees the heads in hand. */
struct heads *heads_new(const struct heads_host *host);
void heads_free(struct heads *heads);

/* Adds the visits to a round whose `wanted_news` is set. If it has either, call one of the next two
 * before planning again. Returns when to plan again if nothing happens meanwhile, or NEVER. */
int64_t heads_plan(struct heads *heads, struct line_round *round, int64_t now);
void heads_succeed(struct heads *heads, const struct line_round *round, int64_t now);
void heads_fail(struct heads *heads);

bool heads_are_idle(const struct heads *heads);

/* As of the last plan. */
const struct backlog_tally *heads_tally(const struct heads *heads);

void head_name(struct head *head, const struct uuid *delivery);
struct partition *head_partition(const struct head *head);

/* Whether an attempt with that timeout may start now. */
bool head_may_start(const struct head *head, int64_t timeout, int64_t now);

/* Says that it has had so many attempts, and stays the head until its retry. */
void head_keep(struct head *head, unsigned attempts, int64_t due_at);

/* Each takes a `struct head`. When the last hold is released, it has ended unless it was kept. */
void head_hold(void *context);
void head_release(void *context);

/* Releases the only hold, and leaves it as it was. */
void head_give_back(struct head *head);
