#include "cli/migrate/topic_migration.h"

#include "cli/migrate/topic_check.h"
#include "cli/servers/waiting.h"
#include "common/base/log.h"
#include "common/kafka/topics.h"

/* For every broker to hear of a change to a topic. */
#define SPREAD_MS (2 * SECOND_MS)

struct migration {
    rd_kafka_t *client;
    const struct settings *settings;
    int64_t spread_by;
};

/* Managed clusters refuse some settings, often ones that they keep safe themselves. So a topic is
 * made with those that are taken, and judged afterwards by the values that it has. */
static bool find_what_is_taken(rd_kafka_t *client, const char *name, const struct topic_plan *plan,
                               struct topic_plan *taken, GError **error)
{
    *taken = (struct topic_plan){.partitions = plan->partitions, .replicas = plan->replicas};
    if (!admin_create_topic(client, name, taken, true, error))
        return false;
    for (const char *const *pair = plan->config; *pair; pair += 2) {
        struct topic_plan trial = *taken;
        topic_plan_set(&trial, pair[0], pair[1]);
        g_autoptr(GError) refusal = NULL;
        if (admin_create_topic(client, name, &trial, true, &refusal)) {
            *taken = trial;
        } else if (error_is(refusal, ERROR_INVALID)) {
            log_info("going without %s=%s, which Kafka refuses: %s", pair[0], pair[1],
                     refusal->message);
        } else {
            g_propagate_error(error, g_steal_pointer(&refusal));
            return false;
        }
    }
    return true;
}

static bool create_topic(const struct migration *migration, const char *name, int brokers,
                         GError **error)
{
    rd_kafka_t *client = migration->client;
    struct topic_plan plan = topic_plan_for(migration->settings, name, brokers);
    g_autoptr(GError) refusal = NULL;
    if (admin_create_topic(client, name, &plan, false, &refusal))
        return true;
    if (!error_is(refusal, ERROR_INVALID)) {
        g_propagate_error(error, g_steal_pointer(&refusal));
        return false;
    }
    struct topic_plan taken;
    return find_what_is_taken(client, name, &plan, &taken, error) &&
           admin_create_topic(client, name, &taken, false, error);
}

/* A value that someone has set on the topic is theirs to change, so it is only judged. */
static bool add_safeguards(struct migration *migration, const char *name,
                           const struct topic_state *state, GError **error)
{
    g_autoptr(GHashTable) config = admin_read_config(migration->client, name, error);
    if (!config)
        return false;
    struct topic_plan lacked = topic_safeguards_lacked(migration->settings, state, config);
    g_autoptr(GError) refusal = NULL;
    bool added = false;
    if (*lacked.config && !admin_add_config(migration->client, name, &lacked, &added, &refusal)) {
        if (error_is(refusal, ERROR_UNAVAILABLE)) {
            g_propagate_error(error, g_steal_pointer(&refusal));
            return false;
        }
        log_warn("cannot add a setting that keeps records safe: %s", refusal->message);
    }
    if (added)
        migration->spread_by = clock_steady() + SPREAD_MS;
    return true;
}

static bool provide_topics(void *context, GError **error)
{
    struct migration *migration = context;
    g_autoptr(cluster_state) cluster = admin_read_cluster(migration->client, error);
    if (!cluster)
        return false;
    g_auto(GStrv) needed = topics_needed(migration->settings);
    for (char **name = needed; *name; name++) {
        const struct topic_state *state = g_hash_table_lookup(cluster->topics, *name);
        if (state ? !add_safeguards(migration, *name, state, error)
                  : !create_topic(migration, *name, cluster->brokers, error))
            return false;
    }
    return true;
}

static GPtrArray *read_findings(const struct migration *migration, GError **error)
{
    for (;;) {
        GPtrArray *findings = topics_check_ready(migration->client, migration->settings, error);
        if (!findings || findings->len == 0 || clock_steady() >= migration->spread_by)
            return findings;
        g_ptr_array_unref(findings);
        g_usleep(SPREAD_MS / 10 * G_TIME_SPAN_MILLISECOND);
    }
}

static bool judge_topics(void *migration, GError **error)
{
    g_autoptr(GPtrArray) findings = read_findings(migration, error);
    if (!findings)
        return false;
    bool usable = true;
    for (guint i = 0; i < findings->len; i++) {
        const struct topic_finding *finding = findings->pdata[i];
        log_write(finding->is_fault ? LOG_ERROR : LOG_WARN, "%s: %s", finding->topic,
                  finding->text);
        usable &= !finding->is_fault;
    }
    return usable || error_set(error, ERROR_INVALID,
                               "some topics cannot be used as they are: change what is named "
                               "above, with kafka-configs.sh for example");
}

bool topics_migrate(const struct settings *settings, int64_t deadline, GError **error)
{
    g_autoptr(rd_kafka_t) client = admin_open(settings, error);
    struct migration migration = {.client = client, .settings = settings};
    if (!client || !keep_trying("Kafka", provide_topics, &migration, deadline, error) ||
        !keep_trying("Kafka", judge_topics, &migration, deadline, error))
        return false;
    log_info("the topics are up to date");
    return true;
}
