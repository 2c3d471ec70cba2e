#include "common/kafka/cluster/offsets.h"

#define TIMEOUT_MS 4000

static bool check_answer(const char *action, rd_kafka_resp_err_t problem,
                         const rd_kafka_topic_partition_list_t *list, GError **error)
{
    for (int i = 0; i < list->cnt; i++) {
        const rd_kafka_topic_partition_t *entry = &list->elems[i];
        if (kafka_is_refusal(entry->err) &&
            entry->err != RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED)
            return kafka_fail(entry->err, "Describe", entry->topic, error);
        if (entry->err)
            return error_set(error, ERROR_UNAVAILABLE, "%s [%d]: %s", entry->topic,
                             entry->partition, rd_kafka_err2str(entry->err));
    }
    return !problem ||
           error_set(error, ERROR_UNAVAILABLE, "cannot %s (%s)", action, rd_kafka_err2str(problem));
}

bool offsets_find(rd_kafka_t *client, rd_kafka_topic_partition_list_t *list, GError **error)
{
    rd_kafka_resp_err_t problem = rd_kafka_offsets_for_times(client, list, TIMEOUT_MS);
    return check_answer("list offsets", problem, list, error);
}

bool offsets_find_each(rd_kafka_t *client, rd_kafka_topic_partition_list_t *list, GError **error)
{
    rd_kafka_resp_err_t problem = rd_kafka_offsets_for_times(client, list, TIMEOUT_MS);
    bool none_exists = problem == RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION;
    for (int i = 0; none_exists && i < list->cnt; i++)
        list->elems[i].err = problem;
    return !problem || none_exists || check_answer("list offsets", problem, list, error);
}

rd_kafka_topic_partition_list_t *
offsets_committed(rd_kafka_t *client, const rd_kafka_topic_partition_list_t *list, GError **error)
{
    g_autoptr(rd_kafka_topic_partition_list_t) commits = rd_kafka_topic_partition_list_copy(list);
    rd_kafka_resp_err_t problem = rd_kafka_committed(client, commits, TIMEOUT_MS);
    return check_answer("read the group's offsets", problem, commits, error)
               ? g_steal_pointer(&commits)
               : NULL;
}

int offsets_count_members(rd_kafka_t *client, const char *group)
{
    const struct rd_kafka_group_list *found = NULL;
    int members = rd_kafka_list_groups(client, group, &found, TIMEOUT_MS) ? -1 : 0;
    if (members == 0 && found->group_cnt > 0)
        members = found->groups[0].err ? -1 : found->groups[0].member_cnt;
    if (found)
        rd_kafka_group_list_destroy(found);
    return members;
}
