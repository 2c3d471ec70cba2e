#include "common/kafka/offsets.h"

#define TIMEOUT_MS 4000

G_DEFINE_AUTOPTR_CLEANUP_FUNC(rd_kafka_AdminOptions_t, rd_kafka_AdminOptions_destroy)

static bool check_entries(const rd_kafka_topic_partition_list_t *list, GError **error)
{
    for (int i = 0; i < list->cnt; i++) {
        const rd_kafka_topic_partition_t *entry = &list->elems[i];
        if (entry->err)
            return error_set(error, ERROR_UNAVAILABLE, "%s [%d]: %s", entry->topic,
                             entry->partition, rd_kafka_err2str(entry->err));
    }
    return true;
}

bool offsets_find(rd_kafka_t *client, rd_kafka_topic_partition_list_t *list, GError **error)
{
    rd_kafka_resp_err_t problem = rd_kafka_offsets_for_times(client, list, TIMEOUT_MS);
    return check_entries(list, error) &&
           (!problem || error_set(error, ERROR_UNAVAILABLE, "cannot list offsets (%s)",
                                  rd_kafka_err2str(problem)));
}

static rd_kafka_AdminOptions_t *options_new(rd_kafka_t *client)
{
    rd_kafka_AdminOptions_t *options = rd_kafka_AdminOptions_new(client, RD_KAFKA_ADMIN_OP_ANY);
    rd_kafka_AdminOptions_set_request_timeout(options, TIMEOUT_MS, NULL, 0);
    return options;
}

static bool group_fail(const char *group, const char *cause, GError **error)
{
    return error_set(error, ERROR_UNAVAILABLE, "cannot read the group %s (%s)", group, cause);
}

/* The request's own timeout bounds the wait. */
static rd_kafka_event_t *await_group(rd_kafka_queue_t *queue, const char *group, GError **error)
{
    g_autoptr(rd_kafka_event_t) answer = NULL;
    while (!answer)
        answer = rd_kafka_queue_poll(queue, -1);
    if (!rd_kafka_event_error(answer))
        return g_steal_pointer(&answer);
    group_fail(group, rd_kafka_err2str(rd_kafka_event_error(answer)), error);
    return NULL;
}

static bool check_group(const char *group, const rd_kafka_error_t *problem, GError **error)
{
    return !problem || group_fail(group, rd_kafka_error_string(problem), error);
}

rd_kafka_topic_partition_list_t *offsets_committed(rd_kafka_t *client, const char *group,
                                                   const rd_kafka_topic_partition_list_t *list,
                                                   GError **error)
{
    g_autoptr(rd_kafka_queue_t) queue = rd_kafka_queue_new(client);
    g_autoptr(rd_kafka_AdminOptions_t) options = options_new(client);
    rd_kafka_ListConsumerGroupOffsets_t *asked = rd_kafka_ListConsumerGroupOffsets_new(group, list);
    rd_kafka_ListConsumerGroupOffsets(client, &asked, 1, options, queue);
    rd_kafka_ListConsumerGroupOffsets_destroy(asked);

    g_autoptr(rd_kafka_event_t) answer = await_group(queue, group, error);
    if (!answer)
        return NULL;
    size_t count = 0;
    const rd_kafka_group_result_t *result = *rd_kafka_ListConsumerGroupOffsets_result_groups(
        rd_kafka_event_ListConsumerGroupOffsets_result(answer), &count);
    const rd_kafka_topic_partition_list_t *commits = rd_kafka_group_result_partitions(result);
    if (!check_group(group, rd_kafka_group_result_error(result), error) ||
        !check_entries(commits, error))
        return NULL;
    return rd_kafka_topic_partition_list_copy(commits);
}

bool offsets_count_members(rd_kafka_t *client, const char *group, int *members, GError **error)
{
    g_autoptr(rd_kafka_queue_t) queue = rd_kafka_queue_new(client);
    g_autoptr(rd_kafka_AdminOptions_t) options = options_new(client);
    rd_kafka_DescribeConsumerGroups(client, &group, 1, options, queue);

    g_autoptr(rd_kafka_event_t) answer = await_group(queue, group, error);
    if (!answer)
        return false;
    size_t count = 0;
    const rd_kafka_ConsumerGroupDescription_t *found =
        *rd_kafka_DescribeConsumerGroups_result_groups(
            rd_kafka_event_DescribeConsumerGroups_result(answer), &count);
    *members = (int)rd_kafka_ConsumerGroupDescription_member_count(found);
    return check_group(group, rd_kafka_ConsumerGroupDescription_error(found), error);
}
