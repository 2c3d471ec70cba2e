#include "common/kafka/reading/assignment.h"

#include "common/base/log.h"
#include "common/process/process.h"

#define SEEK_TRIES 3

struct assignment {
    const struct member *member;
    GPtrArray *partitions;
    GPtrArray *replaced; /* until their tickets are settled */
    struct partition *last_found;
    bool has_doubted;
};

struct assignment *assignment_new(const struct member *member)
{
    struct assignment *assignment = g_new(struct assignment, 1);
    *assignment = (struct assignment){
        .member = member,
        .partitions = g_ptr_array_new_with_free_func((GDestroyNotify)partition_unref),
        .replaced = g_ptr_array_new_with_free_func((GDestroyNotify)partition_unref),
    };
    return assignment;
}

void assignment_free(struct assignment *assignment)
{
    g_ptr_array_unref(assignment->partitions);
    g_ptr_array_unref(assignment->replaced);
    g_free(assignment);
}

const GPtrArray *assignment_partitions(const struct assignment *assignment)
{
    return assignment->partitions;
}

static bool partition_is(const struct partition *partition, const char *topic, int number)
{
    return partition && partition->number == number && strcmp(partition->topic, topic) == 0;
}

struct partition *assignment_find(struct assignment *assignment, const char *topic, int number)
{
    /* Records come in runs from one partition. */
    if (partition_is(assignment->last_found, topic, number))
        return assignment->last_found;
    for (guint i = 0; i < assignment->partitions->len; i++) {
        if (partition_is(assignment->partitions->pdata[i], topic, number))
            return assignment->last_found = assignment->partitions->pdata[i];
    }
    return NULL;
}

static rd_kafka_topic_partition_list_t *list_of(const struct partition *partition)
{
    rd_kafka_topic_partition_list_t *list = rd_kafka_topic_partition_list_new(1);
    rd_kafka_topic_partition_list_add(list, partition->topic, partition->number)->offset =
        partition->ledger.next;
    return list;
}

static void halt(struct assignment *assignment, struct partition *partition, bool halted)
{
    /* Older librdkafka rewinds a partition that is resumed without having been paused. */
    if (partition->halted == halted)
        return;
    partition->halted = halted;
    g_autoptr(rd_kafka_topic_partition_list_t) list = list_of(partition);
    (halted ? rd_kafka_pause_partitions : rd_kafka_resume_partitions)(assignment->member->client,
                                                                      list);
}

void assignment_apply_pause(struct assignment *assignment, struct partition *partition)
{
    halt(assignment, partition, partition->paused || partition->salvaging || partition->doubts > 0);
}

void assignment_add(struct assignment *assignment, struct partition *partition)
{
    const struct member *member = assignment->member;
    g_ptr_array_add(assignment->partitions, partition);
    g_autoptr(rd_kafka_queue_t) queue =
        rd_kafka_queue_get_partition(member->client, partition->topic, partition->number);
    if (!queue)
        process_abort("librdkafka has no queue for %s [%d]", partition->topic, partition->number);
    rd_kafka_queue_forward(queue, member->records);
    assignment_apply_pause(assignment, partition);
}

void assignment_start_leaving(struct assignment *assignment, struct partition *partition)
{
    if (partition->leaving)
        return;
    const struct member *member = assignment->member;
    partition->leaving = true;
    partition->lost = rd_kafka_assignment_lost(member->client);
    member->options.leaving(member->options.context, partition);
}

static bool leavers_are_settled(const GPtrArray *partitions)
{
    for (guint i = 0; i < partitions->len; i++) {
        const struct partition *partition = partitions->pdata[i];
        if (partition->leaving && partition->tickets > 0)
            return false;
    }
    return true;
}

bool assignment_leavers_are_settled(struct assignment *assignment)
{
    return leavers_are_settled(assignment->partitions) && leavers_are_settled(assignment->replaced);
}

void assignment_drop_leavers(struct assignment *assignment)
{
    GPtrArray *partitions = assignment->partitions;
    guint before = partitions->len;
    assignment->last_found = NULL;
    for (guint i = before; i-- > 0;) {
        struct partition *partition = partitions->pdata[i];
        if (!partition->leaving)
            continue;
        halt(assignment, partition, false); /* a pause would outlive the assignment */
        g_ptr_array_remove_index(partitions, i);
    }
    g_ptr_array_set_size(assignment->replaced, 0);
    if (partitions->len < before)
        log_info("gave up %u partitions, and now has %u", before - partitions->len,
                 partitions->len);
}

void assignment_doubt(struct assignment *assignment, struct partition *partition)
{
    assignment->has_doubted = true;
    partition->doubts++;
    partition->at_end = false;
    assignment_apply_pause(assignment, partition);
}

bool assignment_has_doubted(const struct assignment *assignment)
{
    return assignment->has_doubted;
}

void assignment_seek(struct assignment *assignment, struct partition *partition)
{
    g_autoptr(rd_kafka_topic_partition_list_t) list = list_of(partition);
    /* Records fetched before it are dropped at once, so there is no need to wait; and older
     * librdkafka would take the time allowed for microseconds. */
    rd_kafka_error_t *error = rd_kafka_seek_partitions(assignment->member->client, list, 0);
    rd_kafka_resp_err_t failure = error ? rd_kafka_error_code(error) : list->elems[0].err;
    rd_kafka_error_destroy(error);
    partition->seeks_left = SEEK_TRIES;
    if (failure && failure != RD_KAFKA_RESP_ERR__IN_PROGRESS)
        assignment_doubt(assignment, partition); /* it has gone, for now at least */
}

void assignment_replace(struct assignment *assignment, struct partition *old,
                        struct partition *fresh)
{
    guint index = 0;
    g_ptr_array_find(assignment->partitions, old, &index);
    assignment->partitions->pdata[index] = fresh;
    assignment->last_found = NULL;
    if (leavers_are_settled(assignment->replaced))
        g_ptr_array_set_size(assignment->replaced, 0);
    g_ptr_array_add(assignment->replaced, old);
    fresh->halted = old->halted;
    assignment_apply_pause(assignment, fresh);
    assignment_seek(assignment, fresh);
    assignment_start_leaving(assignment, old);
}
