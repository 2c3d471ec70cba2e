/* POST /v1/events: checks an event as the producer will, and puts it on the events topic. The
 * answer is sent when Kafka reports, and no thread waits for that. */
#include "api/routes/routes.h"

#include "api/auth.h"
#include "common/kafka/topics.h"
#include "common/rules/event.h"

static void on_report(void *context, const char *problem)
{
    struct call *call = context;
    if (!problem) {
        call_succeed(call);
        return;
    }
    g_autoptr(GError) error = NULL;
    refusal_report(&error, 503, "Kafka did not acknowledge the event (%s); it may still arrive",
                   problem);
    call_fail(call, error);
}

/* The CloudEvents HTTP binding percent-encodes its headers. The caller frees `value`. */
static bool read_attribute(const struct call *call, const char *name, char **value, GError **error)
{
    const char *encoded = http_request_header(call->request, name);
    *value = g_uri_unescape_string(encoded, NULL);
    return *value || !encoded ||
           refuse_field(error, name, "is not percent-encoded text; write a %% as %%25");
}

/* The parser names a header as Kafka spells it. */
static void respell_header(GError *error)
{
    char *name = strstr(error->message, "ce_");
    if (name)
        name[strlen("ce")] = '-';
}

/* The same key gives the same id, so that receivers can drop the event if a retry doubles it. */
static char *make_id(const char *account, const char *key)
{
    struct uuid random = uuid_random(clock_now());
    g_autofree char *seed = g_strjoin("\n", account, key ? key : uuid_format(&random).text, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, seed, -1);
    return g_strdup_printf("evt_%.32s", hash);
}

static rd_kafka_headers_t *cloud_headers(const struct event *event)
{
    rd_kafka_headers_t *headers = rd_kafka_headers_new(4);
    rd_kafka_header_add(headers, "ce_id", -1, event->id, -1);
    rd_kafka_header_add(headers, "ce_type", -1, event->type, -1);
    rd_kafka_header_add(headers, "ce_accountid", -1, event->account, -1);
    rd_kafka_header_add(headers, "content-type", -1, event->content_type, -1);
    return headers;
}

static bool publish(struct call *call, const struct event *event, bool with_headers, GError **error)
{
    const char *named = http_request_header(call->request, ACCOUNT_HEADER);
    if (named && strcmp(named, event->account) != 0)
        return refuse_field(error, ACCOUNT_HEADER, "differs from the account that the event names");
    if (event->body.size > EVENT_MAX_BODY)
        return refuse(error, 413, "with its id, the event is over the limit of %zu bytes",
                      EVENT_MAX_BODY);

    json_set_text(call->answer, "id", event->id);
    struct parcel parcel = {
        .topic = TOPIC_EVENTS,
        .value = event->body,
        .headers = with_headers || named ? cloud_headers(event) : NULL,
        .done = on_report,
        .context = call,
    };
    courier_send(call->service->courier, &parcel);
    return true;
}

bool events_create(struct call *call, GError **error)
{
    const char *key = NULL;
    g_autofree char *id = NULL;
    g_autofree char *type = NULL;
    g_autofree char *account = NULL;
    if (!call_idempotency_key(call, &key, error) || !read_attribute(call, "ce-id", &id, error) ||
        !read_attribute(call, "ce-type", &type, error) ||
        !read_attribute(call, "ce-accountid", &account, error))
        return false;

    const char *fallback = http_request_header(call->request, ACCOUNT_HEADER);
    if (!fallback)
        fallback = call->service->settings->default_account;
    else if (!name_check(ACCOUNT_HEADER, span_of_text(fallback), error))
        return refusal_blame(error, ACCOUNT_HEADER);
    bool is_cloud = id || type || account;
    struct event_source source = {.value = http_request_body(call->request)};
    if (is_cloud) {
        source.content_type = span_of_text(http_request_header(call->request, "Content-Type"));
        source.ce_id = span_of_text(id ? id : "made below");
        source.ce_type = span_of_text(type);
        source.ce_account = span_of_text(account);
    }
    struct event event;
    if (!event_parse(&source, fallback, &event, error)) {
        respell_header(*error);
        return false;
    }
    g_autofree char *made = make_id(event.account, key);
    if (is_cloud && !id)
        g_strlcpy(event.id, made, sizeof event.id);
    else if (!*event.id)
        event_give_id(&event, made);
    bool published = publish(call, &event, is_cloud, error);
    event_clear(&event);
    return published;
}
