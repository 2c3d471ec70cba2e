#include "cli/servers/waiting.h"

#include "common/base/log.h"
#include "common/kafka/cluster/admin.h"

#define PAUSE_MS 100
#define NEW_TOPIC_MS 1000 /* for every broker to hear of a topic that was just created */

bool keep_trying(const char *server, repeatable_step step, void *context, int64_t deadline,
                 GError **error)
{
    g_autofree char *last_reason = NULL;
    for (;;) {
        g_autoptr(GError) problem = NULL;
        if (step(context, &problem))
            return true;
        if (!error_is(problem, ERROR_UNAVAILABLE) || clock_steady() >= deadline) {
            g_propagate_prefixed_error(error, g_steal_pointer(&problem), "%s: ", server);
            return false;
        }
        if (g_strcmp0(last_reason, problem->message) != 0) {
            log_info("waiting for %s: %s", server, problem->message);
            g_free(last_reason);
            last_reason = g_strdup(problem->message);
        }
        g_usleep(PAUSE_MS * G_TIME_SPAN_MILLISECOND);
    }
}

struct topic_search {
    rd_kafka_t *client;
    const char *topic;
    int partitions;
    int64_t known_by; /* 0 until a broker has answered */
};

static bool find_topic(void *context, GError **error)
{
    struct topic_search *search = context;
    g_autoptr(cluster_state) cluster = admin_read_cluster(search->client, error);
    if (!cluster)
        return false;
    const struct topic_state *state = g_hash_table_lookup(cluster->topics, search->topic);
    if (!search->known_by)
        search->known_by = clock_steady() + NEW_TOPIC_MS;
    if (!state)
        return error_set(error,
                         clock_steady() < search->known_by ? ERROR_UNAVAILABLE : ERROR_INVALID,
                         "there is no topic %s: run `hookfleet migrate`, or check --topic-prefix",
                         search->topic);
    search->partitions = state->partitions;
    return state->partitions > 0 ||
           error_set(error, ERROR_UNAVAILABLE, "%s has no partitions yet", search->topic);
}

int await_topic(rd_kafka_t *client, const char *topic, int64_t wait, GError **error)
{
    struct topic_search search = {.client = client, .topic = topic};
    bool found = keep_trying("Kafka", find_topic, &search, clock_steady() + wait, error);
    return found ? search.partitions : 0;
}
