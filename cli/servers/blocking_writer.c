#include "cli/servers/blocking_writer.h"

#include "cli/servers/waiting.h"
#include "common/kafka/cluster/admin.h"
#include "common/kafka/writing/writer_thread.h"

#include <stdatomic.h>

#define MOST_BYTES ((size_t)32 * 1024 * 1024)

struct blocking_writer {
    struct writer_thread *thread;
    _Atomic int64_t acknowledged;
    char *_Atomic first_failure;
};

static void note_answer(void *context, const char *problem)
{
    struct blocking_writer *writer = context;
    if (!problem)
        writer->acknowledged++;
    else if (!writer->first_failure)
        writer->first_failure = g_strdup(problem);
}

struct blocking_writer *blocking_writer_open(const struct settings *settings, const char *topic,
                                             int64_t wait, GError **error)
{
    g_autoptr(rd_kafka_t) client = admin_open(settings, error);
    if (!client || !await_topic(client, topic, wait, error))
        return NULL;
    struct writer_options options = {.settings = settings,
                                     .timeout = CLAMP(wait, SECOND_MS, DAY_MS)};
    struct writer_thread *thread = writer_thread_start(&options, error);
    if (!thread)
        return NULL;
    struct blocking_writer *writer = g_new0(struct blocking_writer, 1);
    writer->thread = thread;
    return writer;
}

void blocking_writer_free(struct blocking_writer *writer)
{
    writer_thread_stop(writer->thread);
    g_free(writer->first_failure);
    g_free(writer);
}

static bool check_answers(const struct blocking_writer *writer, GError **error)
{
    const char *failure = writer->first_failure;
    return !failure ||
           error_set(error, ERROR_UNAVAILABLE, "Kafka did not acknowledge a record (%s)", failure);
}

bool blocking_writer_send(struct blocking_writer *writer, const char *topic, struct span key,
                          struct span value, rd_kafka_headers_t *headers, GError **error)
{
    writer_thread_send(
        writer->thread,
        &(struct submission){topic, key, value, headers, .done = note_answer, .context = writer});
    writer_thread_drain(writer->thread, MOST_BYTES);
    return check_answers(writer, error);
}

bool blocking_writer_flush(struct blocking_writer *writer, GError **error)
{
    writer_thread_drain(writer->thread, 0);
    return check_answers(writer, error);
}

int64_t blocking_writer_acknowledged(const struct blocking_writer *writer)
{
    return writer->acknowledged;
}
