#include "common/kafka/commits.h"

#include "common/base/log.h"

struct commits {
    const struct member *member;
    const GPtrArray *partitions;
    bool on_its_way;
    bool next_waits; /* for the answer to that one */
};

struct commits *commits_new(const struct member *member, struct assignment *assignment)
{
    struct commits *commits = g_new(struct commits, 1);
    *commits = (struct commits){.member = member, .partitions = assignment_partitions(assignment)};
    return commits;
}

void commits_free(struct commits *commits)
{
    g_free(commits);
}

/* librdkafka keeps a partition assigned that has ceased to exist, and its commit would fail. */
static bool needs_commit(const struct partition *partition)
{
    return partition->changed && partition->doubts == 0;
}

static void add_commit(rd_kafka_topic_partition_list_t *list, const struct partition *partition)
{
    rd_kafka_topic_partition_t *entry =
        rd_kafka_topic_partition_list_add(list, partition->topic, partition->number);
    entry->metadata = partition_commit(partition, &entry->offset); /* freed with the list */
    entry->metadata_size = strlen(entry->metadata);
}

static void on_failure(struct commits *commits, rd_kafka_resp_err_t failure)
{
    log_debug("a commit failed and will be sent again: %s", rd_kafka_err2str(failure));
    for (guint i = 0; i < commits->partitions->len; i++)
        ((struct partition *)commits->partitions->pdata[i])->changed = true;
}

void commits_send(struct commits *commits)
{
    const struct member *member = commits->member;
    commits->next_waits = commits->on_its_way;
    if (commits->on_its_way || rejoin_is_under_way(member->rejoin))
        return;
    g_autoptr(rd_kafka_topic_partition_list_t) list = rd_kafka_topic_partition_list_new(0);
    for (guint i = 0; i < commits->partitions->len; i++) {
        struct partition *partition = commits->partitions->pdata[i];
        if (needs_commit(partition)) {
            add_commit(list, partition);
            partition->changed = false;
        }
    }
    if (list->cnt == 0)
        return;
    rd_kafka_resp_err_t failure =
        rd_kafka_commit_queue(member->client, list, member->events, NULL, NULL);
    commits->on_its_way = !failure;
    if (failure)
        on_failure(commits, failure);
}

bool commits_on_answer(struct commits *commits, rd_kafka_event_t *event)
{
    rd_kafka_resp_err_t failure = rd_kafka_event_error(event);
    const rd_kafka_topic_partition_list_t *list = rd_kafka_event_topic_partition_list(event);
    for (int i = 0; !failure && list && i < list->cnt; i++)
        failure = list->elems[i].err;
    commits->on_its_way = false;
    if (!failure)
        return commits->next_waits;
    if (failure != RD_KAFKA_RESP_ERR_REBALANCE_IN_PROGRESS &&
        failure != RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION)
        log_warn_sparingly("Kafka did not take a commit: %s", rd_kafka_err2str(failure));
    on_failure(commits, failure);
    return false;
}

bool commits_cover_leavers(const struct commits *commits)
{
    for (guint i = 0; i < commits->partitions->len; i++) {
        const struct partition *partition = commits->partitions->pdata[i];
        if (partition->leaving && (needs_commit(partition) || commits->on_its_way))
            return false;
    }
    return true;
}
