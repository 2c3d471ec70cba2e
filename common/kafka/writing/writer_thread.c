#include "common/kafka/writing/writer_thread.h"

#include "common/base/log.h"
#include "common/kafka/writing/pending_record.h"

#define MOST_BYTES ((size_t)64 * 1024 * 1024)

struct writer_thread {
    uv_loop_t *loop;
    struct writer *writer;
    struct bell *called;
    const char *role;
    GThread *thread;

    GMutex lock; /* over the rest */
    GCond answered;
    GQueue arrivals; /* of struct sending */
    size_t bytes;
    bool stopping;
};

/* One submission on its way. */
struct sending {
    GList link;
    struct writer_thread *thread;
    char *topic;                   /* until the writer has it, */
    struct pending_record *record; /* like this */
    size_t weight;
    void (*done)(void *context, const char *problem);
    void *context;
};

static void answer(void *context, const char *problem)
{
    g_autofree struct sending *sending = context;
    struct writer_thread *thread = sending->thread;
    sending->done(sending->context, problem);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&thread->lock);
    thread->bytes -= sending->weight;
    g_cond_broadcast(&thread->answered);
}

static void on_written(void *sending)
{
    answer(sending, NULL);
}

static void on_called(void *context)
{
    struct writer_thread *thread = context;
    g_mutex_lock(&thread->lock);
    GQueue arrivals = thread->arrivals;
    g_queue_init(&thread->arrivals);
    bool stopping = thread->stopping;
    g_mutex_unlock(&thread->lock);

    while (arrivals.head) {
        struct sending *sending = g_queue_pop_head_link(&arrivals)->data;
        sending->record->topic = writer_topic(thread->writer, sending->topic);
        writer_take(thread->writer, sending->record);
    }
    if (stopping)
        uv_stop(thread->loop);
}

static void *run(void *context)
{
    struct writer_thread *thread = context;
    log_set_role(thread->role);
    uv_run(thread->loop, UV_RUN_DEFAULT);
    return NULL;
}

static void thread_free(struct writer_thread *thread)
{
    writer_free(thread->writer);
    loop_free(thread->loop);
    g_cond_clear(&thread->answered);
    g_mutex_clear(&thread->lock);
    g_free(thread);
}

struct writer_thread *writer_thread_start(const struct writer_options *options, GError **error)
{
    struct writer_thread *thread = g_new(struct writer_thread, 1);
    *thread = (struct writer_thread){.loop = loop_new(), .role = log_role()};
    g_mutex_init(&thread->lock);
    g_cond_init(&thread->answered);
    thread->called = bell_new(thread->loop, (struct callback){on_called, thread});
    thread->writer = writer_new(thread->loop, options, error);
    if (!thread->writer) {
        thread_free(thread);
        return NULL;
    }
    thread->thread = g_thread_new("writer", run, thread);
    return thread;
}

void writer_thread_stop(struct writer_thread *thread)
{
    g_mutex_lock(&thread->lock);
    thread->stopping = true;
    g_mutex_unlock(&thread->lock);
    bell_ring(thread->called);
    g_thread_join(thread->thread);
    thread_free(thread);
}

static bool admit(struct writer_thread *thread, struct sending *sending)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&thread->lock);
    if (thread->bytes >= MOST_BYTES)
        return false;
    thread->bytes += sending->weight;
    g_queue_push_tail_link(&thread->arrivals, &sending->link);
    return true;
}

void writer_thread_send(struct writer_thread *thread, const struct submission *submission)
{
    struct sending *sending = g_new(struct sending, 1);
    *sending = (struct sending){
        .link.data = sending,
        .thread = thread,
        .topic = g_strdup(submission->topic),
        .record = pending_record_new(&(struct outgoing){.key = submission->key,
                                                        .value = submission->value,
                                                        .headers = submission->headers,
                                                        .written = {on_written, sending},
                                                        .failed = answer}),
        .done = submission->done,
        .context = submission->context,
    };
    sending->weight = pending_record_weight(sending->record);
    if (admit(thread, sending)) {
        if (!submission->awaits_others)
            bell_ring(thread->called);
        return;
    }
    pending_record_free(sending->record);
    g_free(sending->topic);
    g_free(sending);
    submission->done(submission->context, "too many records are waiting for Kafka");
}

void writer_thread_wake(struct writer_thread *thread)
{
    g_mutex_lock(&thread->lock);
    bool has_work = thread->arrivals.head != NULL;
    g_mutex_unlock(&thread->lock);
    if (has_work)
        bell_ring(thread->called);
}

void writer_thread_drain(struct writer_thread *thread, size_t bytes)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&thread->lock);
    while (thread->bytes > bytes)
        g_cond_wait(&thread->answered, &thread->lock);
}
