#include "cli/bridge/sample.h"

#include "bridge/registry.h"
#include "bridge/source_cluster.h"
#include "common/kafka/cluster/offsets.h"

#define SILENCE_MS 10000

typedef rd_kafka_topic_partition_list_t list_t;

struct sampling {
    struct source_cluster *cluster;
    char *cluster_id;
    struct registry *registry;
    int64_t count;
    GPtrArray *newest; /* of what they would become, each with `time` in milliseconds */
};

static int64_t number_in(json_object *object, const char *key)
{
    return json_object_get_int64(json_object_object_get(object, key));
}

static int compare_times(const void *left, const void *right)
{
    int64_t a = number_in(*(json_object *const *)left, "time");
    int64_t b = number_in(*(json_object *const *)right, "time");
    return (a > b) - (a < b);
}

static void keep_newest(struct sampling *sampling)
{
    g_ptr_array_sort(sampling->newest, compare_times);
    if (sampling->newest->len > sampling->count)
        g_ptr_array_remove_range(sampling->newest, 0, sampling->newest->len - sampling->count);
}

static bool add_record(struct sampling *sampling, const rd_kafka_message_t *message, GError **error)
{
    struct source_record record = source_record_of(message, sampling->cluster_id);
    g_auto(mapped_event_t) event = {0};
    g_autoptr(GError) why = NULL;
    enum mapping_outcome outcome =
        registry_fetch_and_map(sampling->registry, &record, &event, &why);
    if (error_is(why, ERROR_UNAVAILABLE)) {
        g_propagate_error(error, g_steal_pointer(&why));
        return false;
    }
    json_object *shown = json_object_new_object();
    json_set_text(shown, "topic", record.topic);
    json_set_int(shown, "partition", record.partition);
    json_set_int(shown, "offset", record.offset);
    json_set_int(shown, "time", record.time);
    json_set_text(shown, "outcome", mapping_outcome_names[outcome]);
    if (outcome == MAPPING_FAILED)
        json_set_text(shown, "reason", why->message);
    if (outcome == MAPPED) {
        json_set_text(shown, "id", event.id);
        json_set_text(shown, "account", event.account);
        json_set_text(shown, "type", event.type);
        json_set_text(shown, "contentType", event.content_type);
        json_set_bytes(shown, "body", event.body);
    }
    g_ptr_array_add(sampling->newest, shown);
    return true;
}

/* Adds the records from `first` up to `end`. */
static bool read_stretch(struct sampling *sampling, const rd_kafka_topic_partition_t *place,
                         int64_t first, int64_t end, GError **error)
{
    rd_kafka_topic_t *topic = rd_kafka_topic_new(sampling->cluster->client, place->topic, NULL);
    rd_kafka_consume_start(topic, place->partition, first);
    bool ok = true;
    for (int64_t next = first; ok && next < end;) {
        g_autoptr(rd_kafka_message_t) message =
            rd_kafka_consume(topic, place->partition, SILENCE_MS);
        rd_kafka_resp_err_t problem = message ? message->err : RD_KAFKA_RESP_ERR__TIMED_OUT;
        if (problem == RD_KAFKA_RESP_ERR__PARTITION_EOF || (!problem && message->offset >= end))
            break;
        ok = problem ? kafka_fail(problem, "Read", place->topic, error)
                     : add_record(sampling, message, error);
        next = message ? message->offset + 1 : end;
    }
    rd_kafka_consume_stop(topic, place->partition);
    rd_kafka_topic_destroy(topic);
    return ok;
}

/* Transactions and compaction leave offsets with no record, so it may have to go further back. */
static bool read_partition(struct sampling *sampling, const rd_kafka_topic_partition_t *beginning,
                           int64_t end, GError **error)
{
    int64_t wanted = sampling->newest->len + sampling->count;
    for (int64_t reach = sampling->count; end > beginning->offset && sampling->newest->len < wanted;
         reach *= 2) {
        int64_t first = MAX(end - reach, beginning->offset);
        if (!read_stretch(sampling, beginning, first, end, error))
            return false;
        end = first;
    }
    keep_newest(sampling);
    return true;
}

static list_t *bounds_of(rd_kafka_t *client, const list_t *partitions, int64_t which,
                         GError **error)
{
    g_autoptr(rd_kafka_topic_partition_list_t) list =
        rd_kafka_topic_partition_list_copy(partitions);
    for (int i = 0; i < list->cnt; i++)
        list->elems[i].offset = which;
    return list->cnt == 0 || offsets_find(client, list, error) ? g_steal_pointer(&list) : NULL;
}

static bool read_partitions(struct sampling *sampling, const list_t *partitions, GError **error)
{
    rd_kafka_t *client = sampling->cluster->client;
    g_autoptr(rd_kafka_topic_partition_list_t) beginnings =
        bounds_of(client, partitions, RD_KAFKA_OFFSET_BEGINNING, error);
    g_autoptr(rd_kafka_topic_partition_list_t) ends =
        beginnings ? bounds_of(client, partitions, RD_KAFKA_OFFSET_END, error) : NULL;
    for (int i = 0; ends && i < beginnings->cnt; i++) {
        const rd_kafka_topic_partition_t *one = &beginnings->elems[i];
        int64_t end = rd_kafka_topic_partition_list_find(ends, one->topic, one->partition)->offset;
        if (!read_partition(sampling, one, end, error))
            return false;
    }
    return ends != NULL;
}

static json_object *show(const struct sampling *sampling, const list_t *partitions)
{
    json_object *missing = json_object_new_array();
    for (const char **entry = sampling->cluster->source->topics; *entry; entry++) {
        if (!source_partitions_include(partitions, *entry))
            json_object_array_add(missing, json_object_new_string(*entry));
    }
    json_object *records = json_object_new_array();
    for (guint i = 0; i < sampling->newest->len; i++) {
        json_object *record = json_object_get(sampling->newest->pdata[i]);
        json_set_time(record, "time", number_in(record, "time"));
        json_object_array_add(records, record);
    }
    json_object *sample = json_object_new_object();
    json_object_object_add(sample, "missingTopics", missing);
    json_object_object_add(sample, "records", records);
    return sample;
}

static void release(void *object)
{
    json_object_put(object);
}

json_object *sample_take(const struct bridge_source *source, const struct settings *settings,
                         int64_t count, GError **error)
{
    g_autoptr(source_cluster_t) cluster = source_cluster_open(source, settings, error);
    g_autoptr(rd_kafka_topic_partition_list_t) partitions =
        cluster ? source_cluster_partitions(cluster, error) : NULL;
    g_autofree char *cluster_id = partitions ? source_cluster_id(cluster, error) : NULL;
    if (!cluster_id)
        return NULL;
    g_autoptr(registry_t) registry = registry_new(source, settings);
    g_autoptr(GPtrArray) newest = g_ptr_array_new_with_free_func(release);
    struct sampling sampling = {cluster, cluster_id, registry, count, newest};
    return read_partitions(&sampling, partitions, error) ? show(&sampling, partitions) : NULL;
}
