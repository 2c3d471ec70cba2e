#include "common/kafka/reading/group.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/kafka/reading/starts.h"
#include "common/process/background.h"
#include "common/process/metrics.h"

/* The slowest request, and time to write its result. */
#define SETTLE_MS (65 * SECOND_MS)
#define LAST_COMMIT_MS (5 * SECOND_MS)
#define SEARCH_AGAIN_MS 250

struct group {
    const struct member *member;
    struct assignment *assignment;
    struct commits *commits;
    struct metric *rebalances;

    rd_kafka_topic_partition_list_t *offered; /* by a rebalance that awaits our answer */
    rd_kafka_topic_partition_list_t *revoked; /* likewise */
    bool leaving;
    bool is_starting; /* it has had its first offer, and the role's topics are being looked at */
    bool has_started;
    int64_t give_up_at; /* on settling and committing the partitions that are leaving */

    struct background *search; /* for where the offered partitions start */
    int64_t search_at;
    GPtrArray *found;
    GError *failure;
};

static void find_starts(void *context)
{
    struct group *group = context;
    group->found = starts_find(group->member, group->offered, &group->failure);
}

struct group *group_new(const struct member *member, struct assignment *assignment,
                        struct commits *commits, struct callback advance)
{
    g_autofree char *labels = g_strdup_printf("role=\"%s\"", role_name(member->role));
    struct group *group = g_new(struct group, 1);
    *group = (struct group){
        .member = member,
        .assignment = assignment,
        .commits = commits,
        .rebalances = metric_counter("hookfleet_rebalances_total",
                                     "Times that a consumer gained or lost partitions.", labels),
        .search = background_new(member->loop, (struct callback){find_starts, group}, advance),
    };
    return group;
}

static void forget_offer(struct group *group)
{
    g_clear_pointer(&group->offered, rd_kafka_topic_partition_list_destroy);
    g_clear_pointer(&group->found, g_ptr_array_unref);
    g_clear_error(&group->failure);
}

void group_free(struct group *group)
{
    background_free(group->search);
    forget_offer(group);
    g_clear_pointer(&group->revoked, rd_kafka_topic_partition_list_destroy);
    g_free(group);
}

static void start_leaving(struct group *group, struct partition *partition)
{
    if (!partition || partition->leaving)
        return;
    group->give_up_at = clock_steady() + SETTLE_MS;
    assignment_start_leaving(group->assignment, partition);
}

void group_leave(struct group *group)
{
    group->leaving = true;
    const GPtrArray *partitions = assignment_partitions(group->assignment);
    for (guint i = 0; i < partitions->len; i++)
        start_leaving(group, partitions->pdata[i]);
}

static void check_answer(rd_kafka_error_t *error)
{
    if (error)
        log_warn("Kafka refused the answer to a rebalance: %s", rd_kafka_error_string(error));
    rd_kafka_error_destroy(error);
}

static void keep_searching(struct group *group)
{
    if (group->failure) {
        role_lacks(group->member->role, member_need(group->member, "its positions"),
                   group->failure->message);
        g_clear_error(&group->failure);
        group->search_at = clock_steady() + SEARCH_AGAIN_MS;
    }
    if (clock_steady() >= group->search_at)
        background_start(group->search);
}

static void own_found(struct group *group)
{
    for (guint i = 0; i < group->found->len; i++) {
        struct partition *partition = group->found->pdata[i];
        group->offered->elems[i].offset = partition->ledger.next;
        assignment_add(group->assignment, partition_ref(partition));
    }
    log_info("took %u partitions, and now has %u", group->found->len,
             assignment_partitions(group->assignment)->len);
    role_has(group->member->role, member_need(group->member, "its positions"));
}

static void take_offered(struct group *group)
{
    if (background_is_running(group->search))
        return;
    if (!group->leaving && group->offered->cnt > 0) {
        if (!group->found) {
            keep_searching(group);
            return;
        }
        own_found(group);
    }
    group->is_starting |= !group->has_started && !group->member->options.cluster;
    check_answer(rd_kafka_incremental_assign(group->member->client, group->offered));
    forget_offer(group);
}

/* Whether the partitions that are leaving are settled and committed, or past waiting for. */
static bool leavers_are_done(struct group *group)
{
    bool settled = assignment_leavers_are_settled(group->assignment);
    if (settled && commits_cover_leavers(group->commits))
        return true;
    if (clock_steady() >= group->give_up_at || rd_kafka_assignment_lost(group->member->client)) {
        log_warn("gave up partitions without a last commit; their next owner repeats some work");
        return true;
    }
    if (settled && !rejoin_is_under_way(group->member->rejoin)) {
        group->give_up_at = MIN(group->give_up_at, clock_steady() + LAST_COMMIT_MS);
        commits_send(group->commits);
    }
    return false;
}

bool group_advance(struct group *group)
{
    if (group->offered)
        take_offered(group);
    if (group->is_starting && !group->leaving && topic_watch_has_looked(group->member->topics, 0)) {
        group->is_starting = false;
        group->has_started = true;
        role_started(group->member->role);
    }
    if (!group->revoked && !group->leaving)
        return group->offered || group->is_starting;
    if (!leavers_are_done(group))
        return true;
    assignment_drop_leavers(group->assignment);
    if (group->revoked) {
        rejoin_expect(group->member->rejoin);
        check_answer(rd_kafka_incremental_unassign(group->member->client, group->revoked));
    }
    g_clear_pointer(&group->revoked, rd_kafka_topic_partition_list_destroy);
    return group->offered != NULL;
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
        start_leaving(group, assignment_find(group->assignment, list->elems[i].topic,
                                             list->elems[i].partition));
}
