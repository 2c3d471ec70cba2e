#include "common/kafka/stage.h"

#include "common/base/log.h"
#include "common/kafka/dead.h"
#include "common/kafka/topics.h"
#include "common/process/metrics.h"

#include <inttypes.h>

/* What the original may take up in a dead record; the rest is for our headers. */
#define DEAD_ROOM (KAFKA_MAX_RECORD - 4096)
#define HEADER_OVERHEAD 10

static void wake_consumers(void *context)
{
    const struct stage *stage = context;
    for (guint i = 0; i < stage->consumers->len; i++)
        consumer_wake(stage->consumers->pdata[i]);
}

struct consumer *stage_add_consumer(struct stage *stage, const struct consumer_options *options,
                                    GError **error)
{
    if (!options->cluster && options->subscription[0] != '^')
        topic_watch_add(stage->topics, options->subscription, false);
    struct consumer_host host = {stage->loop,   stage->role,   stage->settings,
                                 stage->writer, stage->topics, stage_reject,
                                 stage};
    struct consumer *consumer = consumer_new(&host, options, error);
    if (consumer)
        g_ptr_array_add(stage->consumers, consumer);
    return consumer;
}

bool stage_open(struct stage *stage, struct role *role, const struct settings *settings,
                const struct consumer_options *options, GError **error)
{
    *stage = (struct stage){
        .loop = loop_new(),
        .role = role,
        .settings = settings,
        .consumers = g_ptr_array_new_with_free_func((GDestroyNotify)consumer_free),
    };
    /* It is the consumer that says why Kafka itself cannot be reached. */
    stage->topics = topic_watch_start(role, settings, "word of its topics", error);
    struct writer_options writing = {.settings = settings,
                                     .role = role,
                                     .watch = stage->topics,
                                     .relieved = {wake_consumers, stage}};
    if (stage->topics)
        stage->writer = writer_new(stage->loop, &writing, error);
    if (stage->writer && options)
        stage->consumer = stage_add_consumer(stage, options, error);
    if (!stage->writer || (options && !stage->consumer)) {
        stage_close(stage);
        return false;
    }
    g_autofree char *labels = g_strdup_printf("role=\"%s\"", role_name(role));
    stage->dead_topic = writer_topic(stage->writer, topic_name(settings, TOPIC_DEAD));
    stage->dead_records = metric_counter("hookfleet_dead_records_total",
                                         "Unusable records sent to the dead topic.", labels);
    return true;
}

void stage_close(struct stage *stage)
{
    g_ptr_array_unref(stage->consumers);
    writer_free(stage->writer);
    topic_watch_stop(stage->topics);
    loop_free(stage->loop);
}

/* Copies those of the record's headers that fit in `room`, and returns the size of them all. */
static size_t copy_headers(const struct record *record, rd_kafka_headers_t *copy, size_t *room)
{
    rd_kafka_headers_t *headers = NULL;
    if (!record->message || rd_kafka_message_headers(record->message, &headers) != 0)
        return 0;
    const char *name = NULL;
    const void *value = NULL;
    size_t size = 0;
    size_t total = 0;
    for (size_t i = 0; rd_kafka_header_get_all(headers, i, &name, &value, &size) == 0; i++) {
        size_t weight = strlen(name) + size + HEADER_OVERHEAD;
        total += weight;
        if (weight <= *room) {
            rd_kafka_header_add(copy, name, -1, value, (ssize_t)size);
            *room -= weight;
        }
    }
    return total;
}

static struct span cut_to_fit(struct span bytes, size_t *room)
{
    bytes.size = MIN(bytes.size, *room);
    *room -= bytes.size;
    return bytes;
}

static void add_number(rd_kafka_headers_t *headers, const char *name, int64_t number)
{
    char text[24];
    g_snprintf(text, sizeof text, "%" PRId64, number);
    rd_kafka_header_add(headers, name, -1, text, -1);
}

static void bury(struct stage *stage, const struct record *record, const char *reason,
                 const char *const *more, struct callback written)
{
    struct outgoing dead = {
        .topic = stage->dead_topic, .headers = rd_kafka_headers_new(8), .written = written};
    size_t room = DEAD_ROOM;
    size_t whole =
        copy_headers(record, dead.headers, &room) + record->key.size + record->value.size;
    dead.key = cut_to_fit(record->key, &room);
    dead.value = cut_to_fit(record->value, &room);
    if (!record->message)
        rd_kafka_header_add(dead.headers, DEAD_CUT_FROM, -1, "unknown", -1);
    else if (whole > DEAD_ROOM)
        add_number(dead.headers, DEAD_CUT_FROM, (int64_t)record->value.size);

    rd_kafka_header_add(dead.headers, DEAD_REASON, -1, reason, -1);
    rd_kafka_header_add(dead.headers, DEAD_ORIGIN_TOPIC, -1, record->partition->topic, -1);
    add_number(dead.headers, DEAD_ORIGIN_PARTITION, record->partition->number);
    add_number(dead.headers, DEAD_ORIGIN_OFFSET, record->offset);
    add_number(dead.headers, DEAD_ORIGIN_TIMESTAMP, record->appended_at);
    for (; more && *more; more += 2)
        rd_kafka_header_add(dead.headers, more[0], -1, more[1], -1);
    writer_send(stage->writer, &dead);

    metric_add(stage->dead_records, 1);
    log_warn_sparingly("%s [%d] at %" PRId64 " goes to the dead topic: %s",
                       record->partition->topic, record->partition->number, record->offset, reason);
}

void stage_reject(struct stage *stage, const struct record *record, const char *reason)
{
    stage_reject_with(stage, record, reason, NULL);
}

void stage_reject_with(struct stage *stage, const struct record *record, const char *reason,
                       const char *const *headers)
{
    bury(stage, record, reason, headers, (struct callback){ticket_release, record->ticket});
}

void stage_bury(struct stage *stage, const struct record *record, const char *reason,
                struct callback written)
{
    bury(stage, record, reason, NULL, written);
}
