/* Every group's lag, measured from its commits, so that it shows whether or not the role runs.
 *
 * A committed offset is the oldest record that is unfinished, and one hanging request holds it
 * back. So what is unread counts from the checkpoint's `read_to` instead. The scheduler is the
 * exception: it reads ahead and finishes in order, so its offset is the head of the line, and only
 * records that have fallen due count.
 *
 * A consumer is not shown what lies behind an open transaction, nor told that it is there. It is
 * counted here all the same. For one thread at a time. */
#pragma once

#include "common/kafka/client.h"
#include "common/kafka/lag/arrears.h"

enum lag_group {
    LAG_PRODUCER,
    LAG_DISPATCHER,
    LAG_SCHEDULER,
    LAG_RECORDER,
    LAG_BACKLOG, /* the recorder's second */
    LAG_GROUPS
};

struct group_lag {
    char *name;
    struct arrears unread;
    struct arrears blocked; /* those of them behind a transaction that is still open */
    int64_t unfinished_age; /* of the oldest record that is not finished, whether read or not */
    int members;            /* set by lag_count_members(); negative if unknown */
};

struct retry_lag {
    char *topic;
    int64_t delay;
    int64_t waiting; /* due or not */
    struct arrears overdue;
};

struct lag_report {
    struct group_lag groups[LAG_GROUPS];
    GArray *retries; /* of struct retry_lag: every retry topic that exists, shortest first */
};
typedef struct lag_report lag_report;

void lag_report_free(struct lag_report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lag_report, lag_report_free)

typedef struct lag_meter lag_meter;

/* Borrows `settings`. It connects in the background. */
struct lag_meter *lag_meter_new(const struct settings *settings, GError **error);
void lag_meter_free(struct lag_meter *meter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(lag_meter, lag_meter_free)

/* Gives up at the first question that Kafka leaves unanswered for a few seconds. */
struct lag_report *lag_measure(struct lag_meter *meter, GError **error);

void lag_count_members(struct lag_meter *meter, struct lag_report *report);

/* Adds to `lag` for a group that is not one of the above, on any cluster. `onlooker` names the
 * group and reads uncommitted. `partitions` are whole topics, each in order. */
MUST_CHECK bool lag_measure_other(rd_kafka_t *onlooker, rd_kafka_t *as_consumer,
                                  const rd_kafka_topic_partition_list_t *partitions,
                                  struct group_lag *lag, GError **error);
