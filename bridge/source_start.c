#include "bridge/source_start.h"

#include "bridge/source_cluster.h"
#include "common/base/log.h"
#include "common/kafka/cluster/offsets.h"
#include "common/kafka/reading/position_copies.h"
#include "common/kafka/topics.h"
#include "common/process/background.h"
#include "common/process/process.h"
#include "common/rules/event.h"

#define AGAIN_MS 1000
#define MARK_PARTITION (-1)

typedef rd_kafka_topic_partition_list_t list_t;

struct source_start {
    struct stage *stage;
    const struct bridge_source *source;
    struct callback done;
    const char *need;
    struct background *search;
    struct alarm *again;
    int unwritten;

    /* The search's results. */
    struct source_cluster *cluster;
    char *group;
    char *cluster_id;
    list_t *starts;
    list_t *marks;
    GError *failure;
};

/* Of the partitions with no position, those that a new entry stands for. */
static list_t *partitions_to_place(const list_t *positions, const list_t *new_entries)
{
    list_t *list = rd_kafka_topic_partition_list_new(0);
    for (int i = 0; i < positions->cnt; i++) {
        const rd_kafka_topic_partition_t *one = &positions->elems[i];
        bool is_new = false;
        for (int entry = 0; entry < new_entries->cnt; entry++)
            is_new |= event_type_matches(new_entries->elems[entry].topic, one->topic);
        if (is_new && one->partition != MARK_PARTITION && one->offset < 0)
            rd_kafka_topic_partition_list_add(list, one->topic, one->partition);
    }
    return list;
}

static bool find_at(rd_kafka_t *client, list_t *list, int64_t instant, GError **error)
{
    for (int i = 0; i < list->cnt; i++)
        list->elems[i].offset = instant;
    return list->cnt == 0 || offsets_find(client, list, error);
}

/* The ends are for partitions with nothing since a time. They are read first, so that a record
 * that comes in between is not passed over. */
static bool find_offsets(struct source_start *start, GError **error)
{
    rd_kafka_t *client = start->cluster->client;
    g_autoptr(rd_kafka_topic_partition_list_t) ends =
        rd_kafka_topic_partition_list_copy(start->starts);
    if (!find_at(client, ends, START_AT_LATEST, error) ||
        !find_at(client, start->starts, start->source->start_at, error))
        return false;
    for (int i = 0; i < start->starts->cnt; i++) {
        rd_kafka_topic_partition_t *one = &start->starts->elems[i];
        if (one->offset < 0)
            one->offset =
                rd_kafka_topic_partition_list_find(ends, one->topic, one->partition)->offset;
    }
    return true;
}

static bool find_starts(struct source_start *start, list_t *positions, GError **error)
{
    int partitions = positions->cnt;
    for (const char **entry = start->source->topics; *entry; entry++) {
        if (!source_partitions_include(positions, *entry))
            log_warn("source %s has no topic %s yet", start->source->name, *entry);
    }
    for (const char **entry = start->source->topics; *entry; entry++)
        rd_kafka_topic_partition_list_add(positions, *entry, MARK_PARTITION);
    if (!position_copies_restore(start->stage->settings, start->group, positions, error))
        return false;
    start->marks = rd_kafka_topic_partition_list_new(0);
    for (int i = partitions; i < positions->cnt; i++) {
        if (positions->elems[i].offset < 0)
            rd_kafka_topic_partition_list_add(start->marks, positions->elems[i].topic,
                                              MARK_PARTITION)
                ->offset = 0;
    }
    start->starts = partitions_to_place(positions, start->marks);
    return find_offsets(start, error);
}

static void forget_search(struct source_start *start)
{
    g_clear_pointer(&start->cluster_id, g_free);
    g_clear_pointer(&start->starts, rd_kafka_topic_partition_list_destroy);
    g_clear_pointer(&start->marks, rd_kafka_topic_partition_list_destroy);
    g_clear_error(&start->failure);
}

static void search(void *context)
{
    struct source_start *start = context;
    GError **error = &start->failure;
    forget_search(start);
    if (!start->cluster)
        start->cluster = source_cluster_open(start->source, start->stage->settings, error);
    g_autoptr(rd_kafka_topic_partition_list_t) positions =
        start->cluster ? source_cluster_partitions(start->cluster, error) : NULL;
    if (positions && (start->cluster_id = source_cluster_id(start->cluster, error)) &&
        find_starts(start, positions, error))
        g_clear_pointer(&start->cluster, source_cluster_free);
}

static void write_next(struct source_start *start);

static void on_written(void *context)
{
    struct source_start *start = context;
    if (--start->unwritten == 0)
        write_next(start);
}

static void write_copies(struct source_start *start, const list_t *list)
{
    struct writer *writer = start->stage->writer;
    struct writer_topic *topic =
        writer_topic(writer, topic_name(start->stage->settings, TOPIC_POSITIONS));
    for (int i = 0; i < list->cnt; i++) {
        const rd_kafka_topic_partition_t *one = &list->elems[i];
        g_autofree char *key = position_copy_key(start->group, one->topic, one->partition);
        g_autofree char *value = position_copy_value(one->offset, "");
        start->unwritten++;
        writer_send(writer, &(struct outgoing){.topic = topic,
                                               .key = span_of_text(key),
                                               .value = span_of_text(value),
                                               .written = {on_written, start}});
    }
}

static void write_next(struct source_start *start)
{
    while (start->unwritten == 0 && start->marks) {
        g_autoptr(rd_kafka_topic_partition_list_t) list =
            start->starts ? g_steal_pointer(&start->starts) : g_steal_pointer(&start->marks);
        write_copies(start, list);
    }
    if (start->unwritten > 0)
        return;
    role_has(start->stage->role, start->need);
    callback_run(start->done);
}

static void on_searched(void *context)
{
    struct source_start *start = context;
    if (!start->failure) {
        write_next(start);
        return;
    }
    role_lacks(start->stage->role, start->need, start->failure->message);
    alarm_within(start->again, AGAIN_MS);
}

static void search_again(void *context)
{
    const struct source_start *start = context;
    if (!process_stopping())
        background_start(start->search);
}

struct source_start *source_start_new(struct stage *stage, const struct bridge_source *source,
                                      struct callback done)
{
    g_autofree char *need = g_strdup_printf("the start of source %s", source->name);
    g_autofree char *group = source_group(source);
    struct source_start *start = g_new(struct source_start, 1);
    *start = (struct source_start){
        .stage = stage,
        .source = source,
        .done = done,
        .need = g_intern_string(need),
        .group = topic_name(stage->settings, group),
        .search = background_new(stage->loop, (struct callback){search, start},
                                 (struct callback){on_searched, start}),
        .again = alarm_new(stage->loop, (struct callback){search_again, start}),
    };
    background_start(start->search);
    return start;
}

void source_start_free(struct source_start *start)
{
    background_free(start->search);
    forget_search(start);
    source_cluster_free(start->cluster);
    g_free(start->group);
    g_free(start);
}

const char *source_start_cluster_id(const struct source_start *start)
{
    return start->cluster_id;
}
