#include "dispatcher/attempt_span.h"

#include "common/tracing/tracing.h"

static struct trace_context parent_of(const delivery_t *delivery)
{
    struct uuid body_id = {0};
    uuid_from_bytes(span_of_binary(delivery->body_id), &body_id);
    return trace_context_of(span_of_text(delivery->traceparent), &body_id);
}

static struct uuid_text id_of(const delivery_t *delivery)
{
    return uuid_format((const struct uuid *)delivery->id.data);
}

static struct trace_context child_of(const struct trace_context *parent, const delivery_t *delivery)
{
    char seed[128];
    g_snprintf(seed, sizeof seed, "%s %u %s", id_of(delivery).text, delivery->attempts,
               traceparent_format(parent).text);
    return trace_child(parent, uuid_derive(0, span_of_text(seed)));
}

bool attempt_span_context(const delivery_t *delivery, struct trace_context *context)
{
    *context = parent_of(delivery);
    if (tracing_samples(context))
        *context = child_of(context, delivery);
    return trace_has_parent(context);
}

/* The URL's path, the answer and an error's detail can all hold secrets, so none is here. */
void attempt_span_end(const struct task *task, const struct response *response, int64_t now)
{
    const delivery_t *delivery = task->delivery;
    struct trace_context parent = parent_of(delivery);
    if (!tracing_samples(&parent))
        return;
    struct uuid webhook = delivery_webhook(delivery);
    struct uuid_text webhook_id = uuid_format(&webhook);
    struct uuid_text delivery_id = id_of(delivery);
    int status = response->http_status;
    bool has_failed = status / 100 != 2;
    char status_text[16];
    g_snprintf(status_text, sizeof status_text, "%d", status);
    const char *cause = response->error ? attempt_error_name(response->error) : "";
    const char *error = status && has_failed ? status_text : cause;
    int64_t held = delivery->held_since ? task->started_at - delivery->held_since : -1;
    tracing_record(&(struct trace_span){
        .name = "attempt",
        .kind = TRACE_CLIENT,
        .parent = parent,
        .own = child_of(&parent, delivery),
        .tracestate = delivery->tracestate,
        .began_at = task->started_at,
        .ended_at = now,
        .has_failed = has_failed,
        .attributes =
            {
                {"hookfleet.account", .text = task_account(task)},
                {"hookfleet.event.id", .text = delivery->event_id},
                {"hookfleet.event.type", .text = delivery->event_type},
                {"hookfleet.webhook.id", .text = webhook_id.text},
                {"hookfleet.delivery.id", .text = delivery_id.text},
                {"hookfleet.attempt", .number = delivery->attempts + 1},
                {"hookfleet.waited_ms", .number = held},
                {"http.request.method", .text = "POST"},
                {"http.response.status_code", .number = status ?: -1},
                {"server.address", .text = task->endpoint->url->host},
                {"server.port", .number = task->endpoint->url->port},
                {"error.type", .text = error},
            },
    });
}
