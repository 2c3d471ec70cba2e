#include "common/kafka/group.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/process/metrics.h"
#include "common/process/process.h"

/* The slowest request, and time to write its result. */
#define SETTLE_MS (65 * SECOND_MS)
#define LAST_COMMIT_MS (5 * SECOND_MS)
#define FETCH_COMMITS_MS 1000

struct group {
    rd_kafka_t *client;
    rd_kafka_queue_t *events;
    rd_kafka_queue_t *records;
    struct rejoin *rejoin;
    struct role *role;
    const struct consumer_options *options;
    struct metric *rebalances;

    GPtrArray *partitions;
    struct partition *last_found;
    rd_kafka_topic_partition_list_t *offered; /* by a rebalance that awaits our answer */
    rd_kafka_topic_partition_list_t *revoked; /* likewise */
    bool committing;
    bool next_commit_waits; /* for the answer to that one */
    bool leaving;
    int64_t give_up_at; /* on settling and committing the partitions that are leaving */
};

struct group *group_new(rd_kafka_t *client, rd_kafka_queue_t *events, rd_kafka_queue_t *records,
                        struct rejoin *rejoin, struct role *role,
                        const struct consumer_options *options)
{
    g_autofree char *labels = g_strdup_printf("role=\"%s\"", role_name(role));
    struct group *group = g_new(struct group, 1);
    *group = (struct group){
        .client = client,
        .events = events,
        .records = records,
        .rejoin = rejoin,
        .role = role,
        .options = options,
        .rebalances = metric_counter("hookfleet_rebalances_total",
                                     "Times that a consumer gained or lost partitions.", labels),
        .partitions = g_ptr_array_new_with_free_func((GDestroyNotify)partition_unref),
    };
    return group;
}

void group_free(struct group *group)
{
    g_clear_pointer(&group->offered, rd_kafka_topic_partition_list_destroy);
    g_clear_pointer(&group->revoked, rd_kafka_topic_partition_list_destroy);
    g_ptr_array_unref(group->partitions);
    g_free(group);
}

const GPtrArray *group_partitions(const struct group *group)
{
    return group->partitions;
}

static bool partition_is(const struct partition *partition, const char *topic, int number)
{
    return partition && partition->number == number && strcmp(partition->topic, topic) == 0;
}

struct partition *group_find(struct group *group, const char *topic, int number)
{
    /* Records come in runs from one partition. */
    if (partition_is(group->last_found, topic, number))
        return group->last_found;
    for (guint i = 0; i < group->partitions->len; i++) {
        if (partition_is(group->partitions->pdata[i], topic, number))
            return group->last_found = group->partitions->pdata[i];
    }
    return NULL;
}

void group_pause(struct group *group, struct partition *partition, bool paused)
{
    /* Older librdkafka rewinds a partition that is resumed without having been paused. */
    if (partition->paused == paused)
        return;
    partition->paused = paused;
    g_autoptr(rd_kafka_topic_partition_list_t) list = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(list, partition->topic, partition->number);
    (paused ? rd_kafka_pause_partitions : rd_kafka_resume_partitions)(group->client, list);
}

static void add_commit(rd_kafka_topic_partition_list_t *list, const struct partition *partition)
{
    struct checkpoint checkpoint = ledger_checkpoint(&partition->ledger);
    if (checkpoint.offset != OFFSET_NONE) {
        rd_kafka_topic_partition_t *entry =
            rd_kafka_topic_partition_list_add(list, partition->topic, partition->number);
        entry->offset = checkpoint.offset;
        entry->metadata = checkpoint_encode(&checkpoint); /* freed with the list */
        entry->metadata_size = strlen(entry->metadata);
    }
    checkpoint_clear(&checkpoint);
}

static void commit_failed(struct group *group, rd_kafka_resp_err_t failure)
{
    log_debug("a commit failed and will be sent again: %s", rd_kafka_err2str(failure));
    for (guint i = 0; i < group->partitions->len; i++)
        ((struct partition *)group->partitions->pdata[i])->changed = true;
}

void group_commit(struct group *group)
{
    group->next_commit_waits = group->committing;
    if (group->committing || rejoin_is_under_way(group->rejoin))
        return;
    g_autoptr(rd_kafka_topic_partition_list_t) list = rd_kafka_topic_partition_list_new(0);
    for (guint i = 0; i < group->partitions->len; i++) {
        struct partition *partition = group->partitions->pdata[i];
        if (partition->changed)
            add_commit(list, partition);
        partition->changed = false;
    }
    if (list->cnt == 0)
        return;
    rd_kafka_resp_err_t failure =
        rd_kafka_commit_queue(group->client, list, group->events, NULL, NULL);
    group->committing = !failure;
    if (failure)
        commit_failed(group, failure);
}

bool group_on_commit(struct group *group, rd_kafka_event_t *event)
{
    rd_kafka_resp_err_t failure = rd_kafka_event_error(event);
    const rd_kafka_topic_partition_list_t *list = rd_kafka_event_topic_partition_list(event);
    for (int i = 0; !failure && list && i < list->cnt; i++)
        failure = list->elems[i].err;
    group->committing = false;
    if (!failure)
        return group->next_commit_waits;
    if (failure != RD_KAFKA_RESP_ERR_REBALANCE_IN_PROGRESS &&
        failure != RD_KAFKA_RESP_ERR_ILLEGAL_GENERATION)
        log_warn_sparingly("Kafka did not take a commit: %s", rd_kafka_err2str(failure));
    commit_failed(group, failure);
    return false;
}

static void start_leaving(struct group *group, struct partition *partition)
{
    if (!partition || partition->leaving)
        return;
    partition->leaving = true;
    partition->lost = rd_kafka_assignment_lost(group->client);
    group->give_up_at = clock_steady() + SETTLE_MS;
    group->options->leaving(group->options->context, partition);
}

void group_leave(struct group *group)
{
    group->leaving = true;
    for (guint i = 0; i < group->partitions->len; i++)
        start_leaving(group, group->partitions->pdata[i]);
}

static void check_answer(rd_kafka_error_t *error)
{
    if (error)
        log_warn("Kafka refused the answer to a rebalance: %s", rd_kafka_error_string(error));
    rd_kafka_error_destroy(error);
}

static void own_partition(struct group *group, rd_kafka_topic_partition_t *entry)
{
    struct checkpoint inherited = checkpoint_decode(MAX(entry->offset, OFFSET_NONE),
                                                    span_of(entry->metadata, entry->metadata_size));
    g_ptr_array_add(group->partitions, partition_new(entry->topic, entry->partition, inherited));
    g_autoptr(rd_kafka_queue_t) queue =
        rd_kafka_queue_get_partition(group->client, entry->topic, entry->partition);
    if (!queue)
        process_abort("librdkafka has no queue for %s [%d]", entry->topic, entry->partition);
    rd_kafka_queue_forward(queue, group->records);
}

static bool fetch_commits(struct group *group)
{
    rd_kafka_topic_partition_list_t *list = group->offered;
    rd_kafka_resp_err_t failure =
        list->cnt ? rd_kafka_committed(group->client, list, FETCH_COMMITS_MS) : 0;
    for (int i = 0; !failure && i < list->cnt; i++)
        failure = list->elems[i].err;
    if (failure)
        log_warn_sparingly("cannot read the group's offsets yet: %s", rd_kafka_err2str(failure));
    return !failure;
}

static void take_offered(struct group *group)
{
    rd_kafka_topic_partition_list_t *list = group->offered;
    if (!group->leaving) {
        if (!fetch_commits(group))
            return;
        for (int i = 0; i < list->cnt; i++)
            own_partition(group, &list->elems[i]);
        if (list->cnt > 0)
            log_info("took %d partitions, and now has %u", list->cnt, group->partitions->len);
        role_started(group->role);
    }
    check_answer(rd_kafka_incremental_assign(group->client, list));
    g_clear_pointer(&group->offered, rd_kafka_topic_partition_list_destroy);
}

/* Whether the partitions that are leaving are settled and committed, or past waiting for. */
static bool leavers_are_done(struct group *group)
{
    bool settled = true;
    bool committed = true;
    for (guint i = 0; i < group->partitions->len; i++) {
        const struct partition *partition = group->partitions->pdata[i];
        settled &= !partition->leaving || partition->tickets == 0;
        committed &= !partition->leaving || (!partition->changed && !group->committing);
    }
    if (settled && committed)
        return true;
    if (clock_steady() >= group->give_up_at || rd_kafka_assignment_lost(group->client)) {
        log_warn("gave up partitions without a last commit; their next owner repeats some work");
        return true;
    }
    if (settled && !rejoin_is_under_way(group->rejoin)) {
        group->give_up_at = MIN(group->give_up_at, clock_steady() + LAST_COMMIT_MS);
        group_commit(group);
    }
    return false;
}

static void drop_leavers(struct group *group)
{
    guint before = group->partitions->len;
    group->last_found = NULL;
    for (guint i = before; i-- > 0;) {
        struct partition *partition = group->partitions->pdata[i];
        if (!partition->leaving)
            continue;
        group_pause(group, partition, false); /* a pause would outlive the assignment */
        g_ptr_array_remove_index(group->partitions, i);
    }
    if (group->partitions->len < before)
        log_info("gave up %u partitions, and now has %u", before - group->partitions->len,
                 group->partitions->len);
}

bool group_advance(struct group *group)
{
    if (group->offered)
        take_offered(group);
    if (!group->revoked && !group->leaving)
        return group->offered != NULL;
    if (!leavers_are_done(group))
        return true;
    drop_leavers(group);
    if (group->revoked) {
        rejoin_expect(group->rejoin);
        check_answer(rd_kafka_incremental_unassign(group->client, group->revoked));
    }
    g_clear_pointer(&group->revoked, rd_kafka_topic_partition_list_destroy);
    return false;
}

void group_on_rebalance(struct group *group, rd_kafka_event_t *event)
{
    /* librdkafka waits for the answer to one rebalance before it reports another. */
    g_assert(!group->offered && !group->revoked);
    rd_kafka_topic_partition_list_t *list =
        rd_kafka_topic_partition_list_copy(rd_kafka_event_topic_partition_list(event));
    if (list->cnt > 0)
        metric_add(group->rebalances, 1);
    if (rd_kafka_event_error(event) == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS) {
        group->offered = list;
        return;
    }
    group->revoked = list;
    for (int i = 0; i < list->cnt; i++)
        start_leaving(group, group_find(group, list->elems[i].topic, list->elems[i].partition));
}
