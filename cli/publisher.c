#include "cli/publisher.h"

#include "cli/patience.h"
#include "common/kafka/admin.h"
#include "common/kafka/writer_thread.h"

#include <stdatomic.h>

#define MOST_BYTES ((size_t)32 * 1024 * 1024)

struct publisher {
    struct writer_thread *writer;
    _Atomic int64_t acknowledged;
    char *_Atomic first_failure;
};

static void note_answer(void *context, const char *problem)
{
    struct publisher *publisher = context;
    if (!problem)
        publisher->acknowledged++;
    else if (!publisher->first_failure)
        publisher->first_failure = g_strdup(problem);
}

struct publisher *publisher_open(const struct settings *settings, const char *topic, int64_t wait,
                                 GError **error)
{
    g_autoptr(rd_kafka_t) client = admin_open(settings, error);
    if (!client || !await_topic(client, topic, wait, error))
        return NULL;
    struct writer_options options = {.settings = settings,
                                     .patience = CLAMP(wait, SECOND_MS, DAY_MS)};
    struct writer_thread *writer = writer_thread_start(&options, error);
    if (!writer)
        return NULL;
    struct publisher *publisher = g_new0(struct publisher, 1);
    publisher->writer = writer;
    return publisher;
}

void publisher_free(struct publisher *publisher)
{
    writer_thread_stop(publisher->writer);
    g_free(publisher->first_failure);
    g_free(publisher);
}

static bool check_answers(const struct publisher *publisher, GError **error)
{
    const char *failure = publisher->first_failure;
    return !failure ||
           error_set(error, ERROR_UNAVAILABLE, "Kafka did not acknowledge a record (%s)", failure);
}

bool publisher_send(struct publisher *publisher, const char *topic, struct span key,
                    struct span value, rd_kafka_headers_t *headers, GError **error)
{
    writer_thread_send(publisher->writer,
                       &(struct submission){topic, key, value, headers, note_answer, publisher});
    writer_thread_drain(publisher->writer, MOST_BYTES);
    return check_answers(publisher, error);
}

bool publisher_flush(struct publisher *publisher, GError **error)
{
    writer_thread_drain(publisher->writer, 0);
    return check_answers(publisher, error);
}

int64_t publisher_acknowledged(const struct publisher *publisher)
{
    return publisher->acknowledged;
}
