#include "common/kafka/reading/probe.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/process/background.h"
#include "common/process/process.h"

#define ASK_MS 1000
#define LIST_EVERY_MS SECOND_MS
#define LISTINGS_AFTER 3 /* a pattern's topics come one by one */

struct probe {
    const struct member *member;
    struct background *asking;
    rd_kafka_resp_err_t answer;
    bool connected;
    bool awaits_topic;
    int listings_left;
    int64_t list_at;
    bool lists;  /* the question that is being asked does */
    char *cause; /* of the last failure to reach a broker */
};

static void ask(void *context)
{
    struct probe *probe = context;
    const struct rd_kafka_metadata *metadata = NULL;
    probe->answer = rd_kafka_metadata(probe->member->client, probe->lists, NULL, &metadata, ASK_MS);
    if (!probe->answer)
        rd_kafka_metadata_destroy(metadata);
}

static void on_answer(void *context)
{
    struct probe *probe = context;
    if (probe->lists)
        return;
    const char *need = member_need(probe->member, "Kafka");
    probe->connected = !probe->answer;
    /* A slow handshake outlasts a question, so the cause of a refusal can come with a later one. */
    if (probe->connected)
        role_has(probe->member->role, need);
    else
        role_lacks(probe->member->role, need, probe->cause ?: "no broker has answered");
}

struct probe *probe_new(const struct member *member)
{
    struct probe *probe = g_new(struct probe, 1);
    *probe = (struct probe){.member = member};
    probe->asking = background_new(member->loop, (struct callback){ask, probe},
                                   (struct callback){on_answer, probe});
    probe_tick(probe);
    return probe;
}

void probe_free(struct probe *probe)
{
    background_free(probe->asking);
    g_free(probe->cause);
    g_free(probe);
}

void probe_on_error(struct probe *probe, rd_kafka_event_t *event)
{
    switch (rd_kafka_event_error(event)) {
    case RD_KAFKA_RESP_ERR__TRANSPORT:
    case RD_KAFKA_RESP_ERR__RESOLVE:
    case RD_KAFKA_RESP_ERR__SSL:
    case RD_KAFKA_RESP_ERR__AUTHENTICATION:
        g_free(probe->cause);
        probe->cause = g_strdup(rd_kafka_event_error_string(event));
        probe->connected = false;
        break;
    case RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN:
        probe->connected = false;
        break;
    default:
        log_warn_sparingly("Kafka: %s", rd_kafka_event_error_string(event));
    }
}

void probe_await_topic(struct probe *probe, bool on)
{
    if (on || probe->awaits_topic)
        probe->listings_left = LISTINGS_AFTER;
    probe->awaits_topic = on;
}

void probe_tick(struct probe *probe)
{
    if (background_is_running(probe->asking) || process_stopping())
        return;
    probe->lists = probe->connected && probe->listings_left > 0 && clock_steady() >= probe->list_at;
    if (probe->lists) {
        probe->listings_left -= !probe->awaits_topic;
        probe->list_at = clock_steady() + LIST_EVERY_MS;
    }
    if (probe->lists || !probe->connected)
        background_start(probe->asking);
}

bool probe_is_connected(const struct probe *probe)
{
    return probe->connected;
}
