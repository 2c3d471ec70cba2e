/* What the parts of one consumer (consumer.h) share. None of it changes. */
#pragma once

#include "common/kafka/reading/consumer_options.h"
#include "common/kafka/reading/rejoin.h"

struct member {
    uv_loop_t *loop;
    struct role *role;
    const struct settings *settings;
    struct writer *writer;
    struct topic_watch *topics;
    void (*reject)(struct stage *stage, const struct record *record, const char *reason);
    struct stage *stage;
    struct consumer_options options;
    char *group;
    rd_kafka_t *client;
    rd_kafka_queue_t *events;  /* rebalances, errors and the answers to commits */
    rd_kafka_queue_t *records; /* every partition feeds it */
    struct rejoin *rejoin;
};

/* A name for role_lacks() that another consumer of the same role does not share. */
static inline const char *member_need(const struct member *member, const char *what)
{
    if (!member->options.group)
        return what;
    g_autofree char *name = g_strdup_printf("%s (%s)", what, member->group);
    return g_intern_string(name);
}
