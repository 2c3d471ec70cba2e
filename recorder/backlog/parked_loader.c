#include "recorder/backlog/parked_loader.h"

#include "common/kafka/topics.h"
#include "common/loader/loader.h"
#include "recorder/backlog/parked_rows.h"

#define GATHER_MS 50
#define LOAD_BYTES ((size_t)1024 * 1024)

/* clang-format off */
static const char *const tuning[] = {
    "queued.max.messages.kbytes", "12288", /* the role has another consumer's queue too */
    "fetch.max.bytes", "2097152",
    NULL,
};
/* clang-format on */

struct parked_loader {
    char *topic;
    struct loader *loader;
    struct consumer *consumer;
};

struct parked_loader *parked_loader_start(struct stage *stage, GError **error)
{
    struct parked_loader *parked = g_new(struct parked_loader, 1);
    parked->topic = topic_name(stage->settings, TOPIC_PARKED);
    struct loader_plan plan = {
        .reader = "backlog",
        .topic = parked->topic,
        .need = "PostgreSQL (for the backlog)",
        .gather_for = GATHER_MS,
        .load_bytes = LOAD_BYTES,
        .handler = {parked_rows_write, parked_rows_split, NULL},
    };
    struct consumer_options options = {.group = GROUP_BACKLOG, .tuning = tuning};
    parked->loader = loader_new(&plan, stage->settings, &options);
    parked->consumer = stage_add_consumer(stage, &options, error);
    if (!parked->consumer) {
        parked_loader_free(parked);
        return NULL;
    }
    loader_start(parked->loader, stage, parked->consumer);
    return parked;
}

void parked_loader_finish(struct parked_loader *parked)
{
    consumer_run(parked->consumer);
    loader_stop(parked->loader);
}

void parked_loader_free(struct parked_loader *parked)
{
    loader_free(parked->loader);
    g_free(parked->topic);
    g_free(parked);
}
