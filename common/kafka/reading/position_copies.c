#include "common/kafka/reading/position_copies.h"

#include "common/base/span.h"
#include "common/kafka/cluster/admin.h"
#include "common/kafka/topics.h"

#include <inttypes.h>

#define SILENCE_MS 5000

struct wanted {
    rd_kafka_topic_partition_t *commit;
    int64_t copied_at; /* after partitions are added, a key has copies on two */
};

char *position_copy_key(const char *group, const char *topic, int partition)
{
    return g_strdup_printf("%s %s %d", group, topic, partition);
}

char *position_copy_value(int64_t offset, const char *metadata)
{
    return g_strdup_printf("%" PRId64 " %s", offset, metadata);
}

static void take_copy(GHashTable *by_key, const rd_kafka_message_t *copy)
{
    g_autofree char *key = g_strndup(copy->key, copy->key_len);
    struct wanted *wanted = key ? g_hash_table_lookup(by_key, key) : NULL;
    int64_t copied_at = rd_kafka_message_timestamp(copy, NULL);
    if (!wanted || !copy->payload || copied_at < wanted->copied_at)
        return;
    g_autofree char *value = g_strndup(copy->payload, copy->len);
    g_auto(GStrv) parts = g_strsplit(value, " ", 2);
    rd_kafka_topic_partition_t *commit = wanted->commit;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_signed(parts[0], 10, 0, INT64_MAX, &commit->offset, NULL))
        return;
    wanted->copied_at = copied_at;
    g_free(commit->metadata);
    commit->metadata = g_strdup(parts[1]); /* freed with the list */
    commit->metadata_size = strlen(parts[1]);
}

static bool read_to_ends(rd_kafka_queue_t *queue, const char *topic, int partitions,
                         GHashTable *by_key, GError **error)
{
    g_autoptr(GHashTable) ended = g_hash_table_new(NULL, NULL);
    while (g_hash_table_size(ended) < (guint)partitions) {
        g_autoptr(rd_kafka_message_t) copy = rd_kafka_consume_queue(queue, SILENCE_MS);
        rd_kafka_resp_err_t problem = copy ? copy->err : RD_KAFKA_RESP_ERR__TIMED_OUT;
        if (problem == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
            g_hash_table_add(ended, GINT_TO_POINTER(copy->partition));
        } else if (problem) {
            return kafka_fail(problem, "Read", topic, error);
        } else {
            take_copy(by_key, copy);
        }
    }
    return true;
}

/* It reads without a group, so it needs no right to one. */
static bool read_copies(const struct settings *settings, GHashTable *by_key, GError **error)
{
    rd_kafka_conf_t *conf = kafka_configure(settings, RD_KAFKA_CONSUMER, NULL);
    kafka_set(conf, "enable.partition.eof", "true");
    kafka_set(conf, "fetch.wait.max.ms", "10");
    g_autoptr(rd_kafka_t) client = kafka_open(RD_KAFKA_CONSUMER, conf, error);
    g_autofree char *name = topic_name(settings, TOPIC_POSITIONS);
    int partitions = client ? admin_count_partitions(client, name, error) : -1;
    if (partitions <= 0)
        return partitions == 0;

    rd_kafka_topic_t *topic = rd_kafka_topic_new(client, name, NULL);
    rd_kafka_queue_t *queue = rd_kafka_queue_new(client);
    for (int i = 0; i < partitions; i++)
        rd_kafka_consume_start_queue(topic, i, RD_KAFKA_OFFSET_BEGINNING, queue);
    bool is_read = read_to_ends(queue, name, partitions, by_key, error);
    for (int i = 0; i < partitions; i++)
        rd_kafka_consume_stop(topic, i);
    rd_kafka_queue_destroy(queue);
    rd_kafka_topic_destroy(topic);
    return is_read;
}

bool position_copies_restore(const struct settings *settings, const char *group,
                             rd_kafka_topic_partition_list_t *commits, GError **error)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (int i = 0; i < commits->cnt; i++) {
        rd_kafka_topic_partition_t *commit = &commits->elems[i];
        if (commit->offset >= 0)
            continue;
        struct wanted *wanted = g_new(struct wanted, 1);
        *wanted = (struct wanted){commit, INT64_MIN};
        g_hash_table_insert(by_key, position_copy_key(group, commit->topic, commit->partition),
                            wanted);
    }
    return g_hash_table_size(by_key) == 0 || read_copies(settings, by_key, error);
}
