#include "common/kafka/reading/commits.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/kafka/reading/position_copies.h"
#include "common/kafka/topics.h"

#define COPY_EVERY_MS (5 * SECOND_MS)
#define NEED "a right in Kafka"

struct commits {
    const struct member *member;
    const GPtrArray *partitions;
    struct writer_topic *copies;
    bool refused;
    bool on_its_way;
    bool next_waits; /* for the answer to that one */
};

struct commits *commits_new(const struct member *member, struct assignment *assignment)
{
    struct commits *commits = g_new(struct commits, 1);
    *commits = (struct commits){
        .member = member,
        .partitions = assignment_partitions(assignment),
        .copies = writer_topic(member->writer, topic_name(member->settings, TOPIC_POSITIONS)),
    };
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

void commits_on_refusal(struct commits *commits, rd_kafka_resp_err_t refusal, const char *topic)
{
    const struct member *member = commits->member;
    bool is_group = refusal == RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED;
    g_autofree char *why = kafka_explain(refusal, "Read", is_group ? member->group : topic);
    role_lacks(member->role, member_need(member, NEED), why);
    commits->refused = true;
    on_failure(commits, refusal);
}

void commits_forget_refusal(struct commits *commits)
{
    if (commits->refused)
        role_has(commits->member->role, member_need(commits->member, NEED));
    commits->refused = false;
}

static void on_copied(void *context)
{
    struct partition *partition = context;
    partition->copying = false;
    partition_unref(partition);
}

/* The writer tells the role. Nothing waits for a copy that Kafka will not take. */
static void on_copy_failed(void *context, const char *why G_GNUC_UNUSED)
{
    struct partition *partition = context;
    partition->uncopied |= !partition->leaving;
    on_copied(partition);
}

static bool needs_copy(const struct partition *partition)
{
    return partition->uncopied && partition->doubts == 0 && !partition->lost;
}

static void copy_if_due(struct commits *commits, struct partition *partition)
{
    bool is_last = partition->leaving && partition->tickets == 0;
    if (!needs_copy(partition) || partition->copying ||
        (!is_last && clock_steady() < partition->copy_at))
        return;
    int64_t offset = 0;
    g_autofree char *metadata = partition_commit(partition, &offset);
    g_autofree char *key =
        position_copy_key(commits->member->group, partition->topic, partition->number);
    g_autofree char *value = position_copy_value(offset, metadata);
    partition->uncopied = false;
    partition->copying = true;
    partition->copy_at = clock_steady() + COPY_EVERY_MS;
    writer_send(commits->member->writer,
                &(struct outgoing){.topic = commits->copies,
                                   .key = span_of_text(key),
                                   .value = span_of_text(value),
                                   .written = {on_copied, partition_ref(partition)},
                                   .failed = on_copy_failed});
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
            partition->uncopied = true;
        }
        copy_if_due(commits, partition);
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
    const char *topic = commits->member->options.subscription;
    for (int i = 0; list && i < list->cnt; i++) {
        if (list->elems[i].err) {
            failure = list->elems[i].err;
            topic = list->elems[i].topic;
        }
    }
    commits->on_its_way = false;
    if (!failure) {
        commits_forget_refusal(commits);
        return commits->next_waits;
    }
    if (kafka_is_refusal(failure)) {
        commits_on_refusal(commits, failure, topic);
        return false;
    }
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
        if (partition->leaving && (needs_commit(partition) || commits->on_its_way ||
                                   needs_copy(partition) || partition->copying))
            return false;
    }
    return true;
}
