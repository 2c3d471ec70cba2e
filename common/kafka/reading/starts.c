#include "common/kafka/reading/starts.h"

#include "common/kafka/cluster/offsets.h"
#include "common/kafka/reading/position_copies.h"
#include "common/kafka/reading/survey.h"

typedef rd_kafka_topic_partition_list_t list_t;

/* No position on an empty partition is worth reading the copies for, and a new fleet has only
 * those. */
static bool lacks_a_commit(const struct member *member, const list_t *commits)
{
    g_autoptr(rd_kafka_topic_partition_list_t) ends = rd_kafka_topic_partition_list_new(0);
    for (int i = 0; i < commits->cnt; i++) {
        const rd_kafka_topic_partition_t *commit = &commits->elems[i];
        if (commit->offset < 0)
            rd_kafka_topic_partition_list_add(ends, commit->topic, commit->partition)->offset =
                RD_KAFKA_OFFSET_END;
    }
    bool lacks = ends->cnt > 0 && !offsets_find(member->client, ends, NULL);
    for (int i = 0; i < ends->cnt; i++)
        lacks |= ends->elems[i].offset > 0;
    return lacks;
}

static struct partition *as_committed(const rd_kafka_topic_partition_t *commit)
{
    struct span metadata = span_of(commit->metadata, commit->metadata_size);
    return partition_new(commit->topic, commit->partition,
                         checkpoint_decode(MAX(commit->offset, OFFSET_NONE), metadata),
                         landmark_find(metadata));
}

static bool ask_role(const struct member *member, GPtrArray *partitions, GError **error)
{
    const struct consumer_options *options = &member->options;
    for (guint i = 0; options->stored_position && i < partitions->len; i++) {
        struct partition *partition = partitions->pdata[i];
        struct position position = partition_position(partition);
        if (!options->stored_position(options->context, partition->topic, partition->number,
                                      &position, error))
            return false;
        partition_move_to(partition, position);
    }
    return true;
}

/* Gives the offset of an instant to each partition that has none yet. */
static bool place_the_rest(const struct member *member, GPtrArray *partitions, int64_t instant,
                           GError **error)
{
    g_autoptr(rd_kafka_topic_partition_list_t) list = rd_kafka_topic_partition_list_new(0);
    for (guint i = 0; i < partitions->len; i++) {
        const struct partition *partition = partitions->pdata[i];
        if (partition->ledger.next == OFFSET_NONE)
            rd_kafka_topic_partition_list_add(list, partition->topic, partition->number)->offset =
                instant;
    }
    if (list->cnt > 0 && instant != START_AT_ZERO && !offsets_find(member->client, list, error))
        return false;
    for (guint i = 0; i < partitions->len; i++) {
        struct partition *partition = partitions->pdata[i];
        const rd_kafka_topic_partition_t *found =
            rd_kafka_topic_partition_list_find(list, partition->topic, partition->number);
        if (found && found->offset >= 0)
            partition_move_to(partition, (struct position){.offset = found->offset});
    }
    return true;
}

/* The ends are found first, so that a record which arrives meanwhile is not passed over. */
static bool skip_ahead(const struct member *member, GPtrArray *partitions, GError **error)
{
    if (!member->options.skips_to || partitions->len == 0)
        return true;
    g_autoptr(rd_kafka_topic_partition_list_t) ends = rd_kafka_topic_partition_list_new(0);
    g_autoptr(rd_kafka_topic_partition_list_t) firsts = rd_kafka_topic_partition_list_new(0);
    for (guint i = 0; i < partitions->len; i++) {
        const struct partition *partition = partitions->pdata[i];
        rd_kafka_topic_partition_list_add(ends, partition->topic, partition->number)->offset =
            RD_KAFKA_OFFSET_END;
        rd_kafka_topic_partition_list_add(firsts, partition->topic, partition->number)->offset =
            member->options.skips_to;
    }
    if (!offsets_find(member->client, ends, error) || !offsets_find(member->client, firsts, error))
        return false;
    for (guint i = 0; i < partitions->len; i++) {
        struct partition *partition = partitions->pdata[i];
        int64_t first =
            rd_kafka_topic_partition_list_find(firsts, partition->topic, partition->number)->offset;
        if (first < 0)
            first = rd_kafka_topic_partition_list_find(ends, partition->topic, partition->number)
                        ->offset;
        if (first > partition->ledger.next)
            partition_move_to(partition, (struct position){.offset = first});
    }
    return true;
}

/* One partition that has no leader must not hold up the others, so a failure leaves the check to
 * position_watch.h. A role that stores its position can bear no repeat, and waits for that. */
static void check(const struct member *member, GPtrArray *partitions)
{
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(struct surveyed));
    for (guint i = 0; i < partitions->len; i++) {
        struct surveyed one = partition_to_survey(partitions->pdata[i]);
        g_array_append_val(list, one);
    }
    survey(member->client, list);
    for (guint i = 0; i < partitions->len; i++) {
        struct partition *partition = partitions->pdata[i];
        const struct surveyed *one = &g_array_index(list, struct surveyed, i);
        if (!one->answered) {
            partition->doubts = member->options.stored_position ? 1 : 0;
        } else if (one->diverges_at == OFFSET_NONE) {
            partition_set_landmark(partition, one->read_to.landmark);
        } else {
            partitions->pdata[i] = partition_cut(partition, one->diverges_at);
            partition_unref(partition);
        }
    }
}

GPtrArray *starts_find(const struct member *member, const list_t *offered, GError **error)
{
    g_autoptr(rd_kafka_topic_partition_list_t) commits =
        offsets_committed(member->client, offered, error);
    if (!commits || (lacks_a_commit(member, commits) &&
                     !position_copies_restore(member->settings, member->group, commits, error)))
        return NULL;
    g_autoptr(GPtrArray) partitions =
        g_ptr_array_new_with_free_func((GDestroyNotify)partition_unref);
    for (int i = 0; i < commits->cnt; i++)
        g_ptr_array_add(partitions, as_committed(&commits->elems[i]));
    /* The second is for partitions that hold nothing from a given time on. */
    if (!ask_role(member, partitions, error) ||
        !place_the_rest(member, partitions, member->options.start_at, error) ||
        !place_the_rest(member, partitions, START_AT_LATEST, error) ||
        !skip_ahead(member, partitions, error))
        return NULL;
    check(member, partitions);
    return g_steal_pointer(&partitions);
}
