#include "common/kafka/probe.h"

#include "common/base/log.h"
#include "common/process/process.h"

#define ASK_MS 1000

struct probe {
    struct role *role;
    rd_kafka_t *client;
    struct bell *answered;
    GThread *asking;
    bool connected;
    char *cause; /* of the last failure to reach a broker */
};

static void *ask(void *context)
{
    struct probe *probe = context;
    const struct rd_kafka_metadata *metadata = NULL;
    rd_kafka_resp_err_t failure = rd_kafka_metadata(probe->client, 0, NULL, &metadata, ASK_MS);
    if (!failure)
        rd_kafka_metadata_destroy(metadata);
    bell_ring(probe->answered);
    return GINT_TO_POINTER(failure);
}

static void on_answer(void *context)
{
    struct probe *probe = context;
    rd_kafka_resp_err_t failure = GPOINTER_TO_INT(g_thread_join(g_steal_pointer(&probe->asking)));
    probe->connected = !failure;
    /* A slow handshake outlasts a question, so the cause of a refusal can come with a later one. */
    if (failure)
        role_lacks(probe->role, "Kafka", probe->cause ? probe->cause : "no broker has answered");
    else
        role_has(probe->role, "Kafka");
}

struct probe *probe_new(uv_loop_t *loop, struct role *role, rd_kafka_t *client)
{
    struct probe *probe = g_new(struct probe, 1);
    *probe = (struct probe){.role = role, .client = client};
    probe->answered = bell_new(loop, (struct callback){on_answer, probe});
    probe_tick(probe);
    return probe;
}

void probe_free(struct probe *probe)
{
    if (probe->asking)
        g_thread_join(probe->asking);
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

void probe_tick(struct probe *probe)
{
    if (!probe->connected && !probe->asking && !process_stopping())
        probe->asking = g_thread_new("probe", ask, probe);
}

bool probe_is_connected(const struct probe *probe)
{
    return probe->connected;
}
