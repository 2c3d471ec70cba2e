/* Brokers hear of a new topic one by one, and any of them may answer. A real cluster shows that too
 * seldom to test, so this file takes the place of common/kafka/cluster/admin.c. */
#include "cli/migrate/topic_check.h"
#include "cli/servers/waiting.h"
#include "common/base/clock.h"
#include "common/kafka/topics.h"
#include "common/rules/retry.h"
#include "tests/unit/unit.h"

static struct retry_schedule no_retries;
static const struct settings settings = {.topic_prefix = "p", .retry_delays = &no_retries};
static const char *answers; /* in turn, 'y' from a broker that knows the topics; after them, none */

struct cluster_state *admin_read_cluster(rd_kafka_t *client G_GNUC_UNUSED,
                                         GError **error G_GNUC_UNUSED)
{
    static struct topic_state sound = {.partitions = 4, .replicas = 3, .has_leaders = true};
    struct cluster_state *cluster = g_new(struct cluster_state, 1);
    *cluster =
        (struct cluster_state){3, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    if (*answers && *answers++ == 'y') {
        g_auto(GStrv) needed = topics_needed(&settings);
        for (char **name = needed; *name; name++)
            g_hash_table_insert(cluster->topics, g_strdup(*name), &sound);
    }
    return cluster;
}

void cluster_state_free(struct cluster_state *cluster)
{
    g_hash_table_unref(cluster->topics);
    g_free(cluster);
}

GHashTable *admin_read_config(rd_kafka_t *client G_GNUC_UNUSED, const char *topic,
                              GError **error G_GNUC_UNUSED)
{
    GHashTable *config = g_hash_table_new(g_str_hash, g_str_equal);
    struct topic_plan plan = topic_plan_for(&settings, topic, 3);
    for (const char *const *pair = plan.config; *pair; pair += 2)
        g_hash_table_insert(config, (char *)pair[0], (char *)pair[1]);
    return config;
}

TEST(a_broker_that_is_behind_means_a_wait_and_never_a_fault)
{
    answers = "nyn";
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) early = topics_check_ready(NULL, &settings, &error);
    assert_null(early);
    assert_true(error_is(error, ERROR_UNAVAILABLE));

    g_autoptr(GPtrArray) findings = topics_check_ready(NULL, &settings, NULL);
    assert_non_null(findings);
    assert_int_equal(findings->len, 0);
}

TEST(a_command_asks_again_for_a_topic_that_one_broker_does_not_know)
{
    answers = "ny";
    assert_int_equal(await_topic(NULL, "p.events", DAY_MS, NULL), 4);
}

TEST(a_topic_that_no_broker_knows_is_an_error_and_not_a_wait)
{
    answers = "";
    g_autoptr(GError) error = NULL;
    assert_int_equal(await_topic(NULL, "p.events", MINUTE_MS, &error), 0);
    assert_true(error_is(error, ERROR_INVALID));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_broker_that_is_behind_means_a_wait_and_never_a_fault),
        cmocka_unit_test(a_command_asks_again_for_a_topic_that_one_broker_does_not_know),
        cmocka_unit_test(a_topic_that_no_broker_knows_is_an_error_and_not_a_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
