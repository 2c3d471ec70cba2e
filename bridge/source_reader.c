#include "bridge/source_reader.h"

#include "bridge/config/topic_choice.h"
#include "bridge/schema_fetcher.h"
#include "bridge/source_cluster.h"
#include "bridge/source_start.h"
#include "common/kafka/dead.h"
#include "common/process/metrics.h"

#define TURN_RECORDS 256
#define TURN_BYTES ((size_t)256 * 1024)

struct source_reader {
    const struct bridge_source *source;
    struct stage *stage;
    struct event_writer *writer;
    struct settings cluster;
    char *group;
    struct consumer *consumer;
    struct source_start *start;
    struct schema_fetcher *schemas; /* NULL unless the source has a registry */
    struct metric *outcomes[MAPPING_OUTCOMES];
    const char *cluster_id; /* NULL until it has started */
    struct record in_hand;  /* has no ticket if there is none */
    bool has_turn;
};

static void reject(struct source_reader *reader, const struct record *record, const char *reason)
{
    const char *headers[] = {DEAD_BRIDGE_SOURCE, reader->source->name, DEAD_ORIGIN_CLUSTER,
                             reader->cluster_id, NULL};
    stage_reject_with(reader->stage, record, reason, headers);
}

/* False if the record must wait for its schema. */
static bool hand_on(struct source_reader *reader, const struct record *record)
{
    struct source_record read = source_record_of(record->message, reader->cluster_id);
    const struct record_schema *schema = NULL;
    uint32_t id = 0;
    if (source_record_needs_schema(reader->source, &read, &id) &&
        !(schema = schema_fetcher_get(reader->schemas, id)))
        return false;

    g_auto(mapped_event_t) event = {0};
    g_autoptr(GError) error = NULL;
    enum mapping_outcome outcome = mapping_apply(reader->source, &read, schema, &event, &error);
    if (outcome == MAPPED)
        event_writer_send(reader->writer, record, &event);
    else if (outcome == MAPPING_FAILED)
        reject(reader, record, error->message);
    else
        ticket_release(record->ticket);
    metric_add(reader->outcomes[outcome], 1);
    return true;
}

static void empty_hand(struct source_reader *reader)
{
    record_clear(&reader->in_hand);
    reader->in_hand = (struct record){0};
}

static void take_turn(void *context)
{
    struct source_reader *reader = context;
    if (writer_is_full(reader->stage->writer) ||
        (event_writer_is_full(reader->writer) && !reader->has_turn))
        return;
    reader->has_turn = false;
    struct record *record = &reader->in_hand;
    for (size_t count = 0, bytes = 0; count < TURN_RECORDS && bytes < TURN_BYTES; count++) {
        if ((!record->ticket && !consumer_next(reader->consumer, record)) ||
            !hand_on(reader, record))
            return;
        bytes += record->key.size + record->value.size;
        empty_hand(reader);
    }
    consumer_wake(reader->consumer);
}

static void on_leaving(void *context, struct partition *partition)
{
    struct source_reader *reader = context;
    if (reader->in_hand.partition != partition)
        return;
    ticket_abandon(reader->in_hand.ticket);
    empty_hand(reader);
    consumer_wake(reader->consumer);
}

static void on_started(void *context)
{
    struct source_reader *reader = context;
    reader->cluster_id = source_start_cluster_id(reader->start);
    consumer_join(reader->consumer);
}

static struct consumer *add_consumer(struct source_reader *reader, GError **error)
{
    g_autofree char *subscription = topic_choice_subscription(reader->source->topics);
    g_autofree char *barred = topic_choice_barred_pattern(reader->stage->settings);
    const char *tuning[] = {"topic.blacklist", barred, NULL};
    struct consumer_options options = {.subscription = subscription,
                                       .tuning = tuning,
                                       .group = reader->group,
                                       .cluster = &reader->cluster,
                                       .start_at = START_AT_EARLIEST,
                                       .readable = {take_turn, reader},
                                       .leaving = on_leaving,
                                       .context = reader};
    return stage_add_consumer(reader->stage, &options, error);
}

static void open_metrics(struct source_reader *reader)
{
    for (int outcome = 0; outcome < MAPPING_OUTCOMES; outcome++) {
        g_autofree char *labels = g_strdup_printf(
            "source=\"%s\",outcome=\"%s\"", reader->source->name, mapping_outcome_names[outcome]);
        reader->outcomes[outcome] =
            metric_counter("hookfleet_bridge_records_total",
                           "Records that a source has read, by what became of them.", labels);
    }
}

struct source_reader *source_reader_new(struct stage *stage, struct event_writer *writer,
                                        const struct bridge_source *source, GError **error)
{
    struct source_reader *reader = g_new(struct source_reader, 1);
    *reader = (struct source_reader){.source = source,
                                     .stage = stage,
                                     .writer = writer,
                                     .cluster = bridge_source_cluster(source, stage->settings),
                                     .group = source_group(source)};
    reader->consumer = add_consumer(reader, error);
    if (!reader->consumer) {
        g_prefix_error(error, "source %s: ", source->name);
        source_reader_free(reader);
        return NULL;
    }
    open_metrics(reader);
    if (source->format == FORMAT_REGISTRY)
        reader->schemas = schema_fetcher_new(stage, source, (struct callback){take_turn, reader});
    reader->start = source_start_new(stage, source, (struct callback){on_started, reader});
    return reader;
}

void source_reader_stop(struct source_reader *reader)
{
    source_start_free(reader->start);
    g_clear_pointer(&reader->schemas, schema_fetcher_free);
}

void source_reader_free(struct source_reader *reader)
{
    g_free(reader->group);
    g_free(reader);
}

bool source_reader_has_started(const struct source_reader *reader)
{
    return reader->cluster_id != NULL;
}

void source_reader_grant_turn(struct source_reader *reader)
{
    reader->has_turn = true;
    consumer_wake(reader->consumer);
}
