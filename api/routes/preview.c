/* What a webhook would make of an event, by the producer's own rules. Nothing is stored or sent. */
#include "api/routes/routes.h"

#include "api/rules/defaults.h"
#include "api/rules/webhook.h"
#include "api/store/webhooks.h"
#include "common/fields/table.h"
#include "common/fields/values.h"
#include "common/rules/event.h"
#include "common/rules/event_view.h"
#include "common/rules/subscription.h"

static bool try_field(struct webhook *webhook, json_object *request, const char *name,
                      GError **error)
{
    return !input_has(request, name) ||
           field_apply(field_named(&webhook_fields, name), webhook, input_member(request, name),
                       error) ||
           refusal_blame(error, name);
}

static bool try_rules(struct webhook *webhook, json_object *request, GError **error)
{
    return try_field(webhook, request, "events", error) &&
           try_field(webhook, request, "filter", error) &&
           try_field(webhook, request, "template", error);
}

static bool add_headers(struct event_source *source, json_object *headers, GError **error)
{
    if (!json_object_is_type(headers, json_type_object))
        return refuse_field(error, "headers", "must be an object of strings");
    json_object_iter each;
    json_object_object_foreachC(headers, each)
    {
        if (!value_span(each.val).data)
            return refuse_field(error, "headers", "must be an object of strings");
        event_source_add_header(source, each.key, value_span(each.val));
    }
    return true;
}

static bool read_event(const struct call *call, struct event *event, GError **error)
{
    json_object *given = input_member(call->body, "event");
    json_object *headers = input_member(call->body, "headers");
    if (!json_object_is_type(given, json_type_object))
        return refuse_field(error, "event", "must be an object, such as {\"type\": \"a.b\"}");
    struct event_source source = {.value = span_of_text(json_text(given))};
    if (headers && !add_headers(&source, headers, error))
        return false;
    if (!event_parse(&source, call->caller.account, event, error))
        return refusal_blame(error, "event");
    if (!*event->id)
        event_give_id(event, uuid_format(&(struct uuid){{0}}).text);
    return true;
}

static const char *mismatch_of(const struct webhook *webhook, struct event_view *view)
{
    if (!webhook_subscribes(webhook, view->parts.type, INT64_MAX))
        return "events";
    return webhook_lets_through(webhook, view) ? NULL : "filter";
}

static void show(json_object *answer, const struct webhook *webhook, const struct event *event)
{
    g_autoptr(pointer_set_t) pointers = webhook_pointers(webhook);
    g_auto(event_view_t) view =
        event_view_of(event->id, event->type, event->body, event->attributes, pointers);
    const char *mismatch = mismatch_of(webhook, &view);
    const char *content_type = mismatch ? NULL : event->content_type;
    struct span body = mismatch ? span_of(NULL, 0) : event->body;
    g_autoptr(GError) failure = NULL;
    g_autoptr(GBytes) rendered = NULL;
    if (!mismatch && webhook_has_template(webhook)) {
        rendered = webhook_render(webhook, &view, &failure);
        content_type = rendered ? RENDERED_CONTENT_TYPE : NULL;
        body = span_of_bytes(rendered);
    }
    json_set_bool(answer, "matches", !mismatch);
    json_set_text(answer, "excludedBy", mismatch);
    json_set_text(answer, "contentType", content_type);
    json_set_bytes(answer, "payload", body);
    json_set_text(answer, "error", failure ? failure->message : NULL);
}

static bool preview(struct call *call, struct webhook *webhook, GError **error)
{
    static const char *const members[] = {"event", "headers", "events", "filter", "template", NULL};
    struct event event;
    if (!input_allow(call->body, members, error) || !try_rules(webhook, call->body, error) ||
        !read_event(call, &event, error))
        return false;
    show(call->answer, webhook, &event);
    event_clear(&event);
    return true;
}

bool preview_event(struct call *call, GError **error)
{
    g_autoptr(webhook_t) webhook = webhook_load(call, UNLOCKED, error);
    return webhook && preview(call, webhook, error);
}

bool preview_for_new_webhook(struct call *call, GError **error)
{
    g_autoptr(webhook_t) webhook = webhook_blank(call->caller.account, clock_now());
    g_autoptr(json_object) nothing = json_object_new_object();
    g_autoptr(json_object) defaults =
        defaults_fill_in(call->service->settings->webhook_defaults, nothing);
    return try_rules(webhook, defaults, error) && preview(call, webhook, error);
}
