/* POST /v1/events: checks an event as the producer will, and puts it on the events topic. The
 * answer is sent when Kafka reports, and no thread waits for that. */
#include "api/routes/routes.h"

#include "api/auth.h"
#include "api/rules/event_id.h"
#include "common/base/log.h"
#include "common/kafka/topics.h"
#include "common/rules/event.h"
#include "common/tracing/context.h"

#define KEY_HEADER "Hookfleet-Key"

static void on_report(void *context, const char *problem)
{
    struct call *call = context;
    if (!problem) {
        call_succeed(call);
        return;
    }
    log_warn_sparingly("Kafka did not take an event: %s", problem);
    g_autoptr(GError) error = NULL;
    refusal_report(&error, 503, "Kafka did not acknowledge the event (%s); it may still arrive",
                   problem);
    call_fail(call, error);
}

/* Gives the parser a ce- header as Kafka would carry it. The CloudEvents HTTP binding
 * percent-encodes values, but not every library does: so only where it would make another id, type
 * or account is a bad escape refused. */
static bool read_attribute(const struct http_field *header, GStringChunk *texts,
                           struct event_source *source, GError **error)
{
    g_autofree char *name = g_ascii_strdown(header->name.data, -1);
    g_autofree char *decoded = g_uri_unescape_string(header->value.data, NULL);
    if (!decoded &&
        g_strv_contains((const char *[]){"ce-id", "ce-type", "ce-accountid", NULL}, name))
        return refuse_field(error, name, "is not percent-encoded text; write a %% as %%25");
    name[strlen("ce")] = '_';
    event_source_add_header(source, g_string_chunk_insert(texts, name),
                            decoded ? span_of_text(g_string_chunk_insert(texts, decoded))
                                    : header->value);
    return true;
}

/* `source` borrows from the request and from `texts`. */
static bool read_source(const struct call *call, GStringChunk *texts, struct event_source *source,
                        GError **error)
{
    *source = (struct event_source){.value = http_request_body(call->request)};
    g_autoptr(GArray) headers = http_request_headers(call->request);
    for (guint i = 0; i < headers->len; i++) {
        const struct http_field *header = &g_array_index(headers, struct http_field, i);
        if (g_ascii_strncasecmp(header->name.data, "ce-", 3) == 0 &&
            !read_attribute(header, texts, source, error))
            return false;
    }
    /* Beside a JSON event, a Content-Type is whatever the client sends by default. */
    struct span content_type = span_of_text(http_request_header(call->request, "Content-Type"));
    if (event_is_structured(content_type) && !source->ce_type.data)
        *source = (struct event_source){.value = source->value, .content_type = content_type};
    else if (event_source_has_ce(source))
        source->content_type = content_type;
    return true;
}

/* The parser names a header as Kafka spells it. */
static void respell_header(GError *error)
{
    for (char *at = error->message; (at = strstr(at, "ce_")); at++) {
        if (at == error->message || at[-1] == ' ')
            at[strlen("ce")] = '-';
    }
}

/* What makes the producer read the event as it was read here. NULL if the body is enough. */
static rd_kafka_headers_t *kafka_headers(const struct event_source *source,
                                         const struct event *event, bool adds_account)
{
    bool has_envelope = adds_account || event_source_has_ce(source);
    if (!has_envelope && !source->content_type.data)
        return NULL;
    rd_kafka_headers_t *headers = rd_kafka_headers_new(4 + source->other_count);
    rd_kafka_header_add(headers, "content-type", -1, event->content_type, -1);
    if (has_envelope) {
        rd_kafka_header_add(headers, "ce_id", -1, event->id, -1);
        rd_kafka_header_add(headers, "ce_type", -1, event->type, -1);
        rd_kafka_header_add(headers, "ce_accountid", -1, event->account, -1);
    }
    for (size_t i = 0; i < MIN(source->other_count, EVENT_MAX_ATTRIBUTES); i++) {
        const struct event_header *other = &source->others[i];
        g_autofree char *name = g_strconcat("ce_", other->name, NULL);
        rd_kafka_header_add(headers, name, -1, other->value.data, (ssize_t)other->value.size);
    }
    return headers;
}

/* `headers` may be NULL, and so may the result. */
static rd_kafka_headers_t *with_trace(const struct call *call, rd_kafka_headers_t *headers)
{
    struct span parent = span_of_text(http_request_header(call->request, TRACEPARENT));
    struct span state = span_of_text(http_request_header(call->request, TRACESTATE));
    struct trace_context trace;
    if (!traceparent_parse(parent, &trace))
        return headers;
    headers = headers ?: rd_kafka_headers_new(2);
    rd_kafka_header_add(headers, TRACEPARENT, -1, traceparent_format(&trace).text, -1);
    if (tracestate_is_sound(state))
        rd_kafka_header_add(headers, TRACESTATE, -1, state.data, (ssize_t)state.size);
    return headers;
}

static bool publish(struct call *call, const struct event_source *source, const struct event *event,
                    GError **error)
{
    const char *named = http_request_header(call->request, ACCOUNT_HEADER);
    if (named && strcmp(named, event->account) != 0)
        return refuse_field(error, ACCOUNT_HEADER,
                            "is \"%s\", which differs from the event's \"%s\"", named,
                            event->account);
    if (event->body.size > EVENT_MAX_BODY)
        return refuse(error, 413, "with its id, the event is over the limit of %zu bytes",
                      EVENT_MAX_BODY);
    struct span key = span_of_text(http_request_header(call->request, KEY_HEADER));
    if (key.data && (key.size == 0 || key.size > EVENT_MAX_KEY))
        return refuse_field(error, KEY_HEADER, "must have 1 to %d bytes", EVENT_MAX_KEY);

    json_set_text(call->answer, "id", event->id);
    g_autofree char *topic = topic_name(call->service->settings, TOPIC_EVENTS);
    struct submission submission = {
        .topic = topic,
        .key = key,
        .value = event->body,
        .headers = kafka_headers(source, event, named != NULL),
        .awaits_others = true,
        .done = on_report,
        .context = call,
    };
    submission.headers = with_trace(call, submission.headers);
    writer_thread_send(call->service->writer, &submission);
    return true;
}

bool events_create(struct call *call, GError **error)
{
    const char *key = NULL;
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    struct event_source source;
    if (!call_idempotency_key(call, &key, error) || !auth_check_one_account(call, error) ||
        !read_source(call, texts, &source, error))
        return false;

    const char *fallback = http_request_header(call->request, ACCOUNT_HEADER);
    if (!fallback)
        fallback = call->service->settings->default_account;
    else if (!name_check(ACCOUNT_HEADER, span_of_text(fallback), error))
        return refusal_blame(error, ACCOUNT_HEADER);
    bool lacks_ce_id = event_source_has_ce(&source) && !source.ce_id.data;
    if (lacks_ce_id)
        source.ce_id = span_of_text("made below");
    struct event event;
    if (!event_parse(&source, fallback, &event, error)) {
        respell_header(*error);
        return false;
    }
    g_autofree char *made = lacks_ce_id || !*event.id ? event_id_make(&event, key) : NULL;
    if (lacks_ce_id)
        g_strlcpy(event.id, made, sizeof event.id);
    else if (made)
        event_give_id(&event, made);
    bool published = publish(call, &source, &event, error);
    event_clear(&event);
    return published;
}
