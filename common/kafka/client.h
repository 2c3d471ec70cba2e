/* Makes librdkafka clients from the settings, with the properties that the guarantees rest on. */
#pragma once

#include "common/process/loop.h"
#include "common/process/settings.h"

#include <librdkafka/rdkafka.h>

/* The largest record on any of our topics. */
#define KAFKA_MAX_RECORD (2 * 1024 * 1024)

/* Configuration for a client. `tuning` is NULL or a NULL-terminated list of names and values, which
 * KAFKA_CONFIG can override. Nothing overrides acks=all, idempotence, the partitioner, manual
 * commits, or that no topic is created by using it. librdkafka's log goes to ours, under the
 * calling thread's role. */
rd_kafka_conf_t *kafka_configure(const struct settings *settings, rd_kafka_type_t type,
                                 const char *const *tuning);

/* Sets a property that is known to be valid. */
void kafka_set(rd_kafka_conf_t *conf, const char *name, const char *value);

/* Takes `conf`, whatever happens. The client connects in the background. */
rd_kafka_t *kafka_open(rd_kafka_type_t type, rd_kafka_conf_t *conf, GError **error);

/* Rings the bell whenever the queue stops being empty. */
void kafka_ring_on_events(rd_kafka_queue_t *queue, struct bell *bell);

/* Reads a delivery report; use this and never its `err`. A record that fails may have been written
 * all the same. */
rd_kafka_resp_err_t kafka_write_failure(const rd_kafka_message_t *report);

/* Whether Kafka refuses for want of a right, which no retry will cure. */
bool kafka_is_refusal(rd_kafka_resp_err_t failure);

/* Says in plain words why something that needs `right` ("Read", "Write") on a topic or a group has
 * failed. The caller frees the text. */
char *kafka_explain(rd_kafka_resp_err_t failure, const char *right, const char *name);

/* The same as an error, forbidden or unavailable. Returns false. */
bool kafka_fail(rd_kafka_resp_err_t failure, const char *right, const char *name, GError **error);

/* Whether a producer has turned fatal, which it then logs. It will write nothing more. */
bool kafka_needs_replacing(rd_kafka_t *client);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(rd_kafka_t, rd_kafka_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rd_kafka_queue_t, rd_kafka_queue_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rd_kafka_event_t, rd_kafka_event_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rd_kafka_message_t, rd_kafka_message_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(rd_kafka_topic_partition_list_t,
                              rd_kafka_topic_partition_list_destroy)
