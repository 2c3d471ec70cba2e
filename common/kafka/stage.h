/* What each role between topics is built on: an event loop, its consumers, a writer, and the way to
 * the dead topic. For the role's thread only. */
#pragma once

#include "common/kafka/reading/consumer.h"
#include "common/kafka/writing/results.h"
#include "common/kafka/writing/writer.h"

struct stage {
    uv_loop_t *loop;
    struct consumer *consumer; /* the first */
    struct writer *writer;
    struct writer_topic *dead_topic;
    struct metric *dead_records;
    struct role *role;
    const struct settings *settings;
    struct topic_watch *topics;
    GPtrArray *consumers;
};

/* Each consumer's `readable` is also called when a full writer has room again. `options` are the
 * first one's, or NULL. After success, call stage_close(). */
MUST_CHECK bool stage_open(struct stage *stage, struct role *role, const struct settings *settings,
                           const struct consumer_options *options, GError **error);

/* Adds a consumer with a group of its own, which lasts as long as the stage. */
struct consumer *stage_add_consumer(struct stage *stage, const struct consumer_options *options,
                                    GError **error);

/* Every record must have been cleared, and every other thread that uses the loop stopped. */
void stage_close(struct stage *stage);

/* Copies an unusable record to the dead topic (dead.h), then releases its ticket. */
void stage_reject(struct stage *stage, const struct record *record, const char *reason);

/* The same, with further headers: short names and values, alternating, then NULL. */
void stage_reject_with(struct stage *stage, const struct record *record, const char *reason,
                       const char *const *headers);

/* As stage_reject(), but it leaves the ticket alone and calls `written`. */
void stage_bury(struct stage *stage, const struct record *record, const char *reason,
                struct callback written);
