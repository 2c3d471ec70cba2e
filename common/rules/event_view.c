#include "common/rules/event_view.h"

#include "common/rules/attributes.h"
#include "common/rules/notice.h"

/* Kafka spells these headers ce_subject, and HTTP ce-subject. */
static struct span find_attribute(void *context, const char *header)
{
    struct event_view *view = context;
    g_autoptr(GString) wanted = g_string_new(NULL);
    attributes_add(wanted, ATTRIBUTE_SENT, header + strlen(ATTRIBUTE_SENT), span_of_text(""));
    struct span name = span_of(wanted->str, strcspn(wanted->str, ":"));
    const char *rest = view->attributes ? view->attributes : "";
    for (struct attribute each; attributes_next(&rest, &each);) {
        if (!span_equal(each.name, name))
            continue;
        if (!view->decoded)
            view->decoded = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
        GBytes *value = g_uri_unescape_bytes(each.value.data, (gssize)each.value.size, NULL, NULL);
        g_ptr_array_add(view->decoded, value);
        return span_of_bytes(value);
    }
    return span_of(NULL, 0);
}

static struct event_parts *parts_for(struct event_view *view, const struct webhook *webhook)
{
    g_clear_pointer(&view->decoded, g_ptr_array_unref);
    view->parts.header = find_attribute;
    view->parts.header_context = view;
    view->parts.account = webhook->account;
    return &view->parts;
}

struct event_view event_view_of(const char *id, const char *type, struct span body,
                                const char *attributes, const struct pointer_set *pointers)
{
    return (struct event_view){
        .parts = {.body = json_body_of(body, pointers), .id = id, .type = type},
        .attributes = attributes};
}

void event_view_clear(struct event_view *view)
{
    g_clear_pointer(&view->decoded, g_ptr_array_unref);
    json_body_clear(&view->parts.body);
}

void webhook_want(const struct webhook *webhook, struct pointer_set *set)
{
    filter_want(webhook->filter.rule, set);
    body_template_want(webhook->template.rule, set);
}

struct pointer_set *webhook_pointers(const struct webhook *webhook)
{
    struct pointer_set *set = pointer_set_new();
    webhook_want(webhook, set);
    return set;
}

bool webhook_lets_through(const struct webhook *webhook, struct event_view *view)
{
    if (notice_is_kept_from(webhook, view->parts.id, view->parts.type))
        return false;
    if (!webhook->filter.rule)
        return !webhook->filter.text;
    return filter_matches(webhook->filter.rule, parts_for(view, webhook));
}

GBytes *webhook_render(const struct webhook *webhook, struct event_view *view, GError **error)
{
    if (!webhook->template.rule) {
        error_report(error, ERROR_INTERNAL, "the template needs a later release");
        return NULL;
    }
    return body_template_fill(webhook->template.rule, parts_for(view, webhook), error);
}

struct uuid rendered_body_id(const struct uuid *delivery)
{
    return uuid_derive(uuid_instant(delivery), span_of(delivery, sizeof *delivery));
}
