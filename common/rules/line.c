#include "common/rules/line.h"

/* FNV-1a. */
int64_t line_hash(struct span key)
{
    uint64_t hash = UINT64_C(14695981039346656037);
    for (size_t i = 0; i < key.size; i++)
        hash = (hash ^ (uint8_t)key.data[i]) * UINT64_C(1099511628211);
    return key.size == 0 ? 0 : (int64_t)(hash ?: 1);
}

static int64_t hash_selected(const struct selector *selector, const struct event_parts *event)
{
    g_autoptr(pointer_set_t) wanted = pointer_set_new();
    pointer_set_add(wanted, selector->pointer);
    struct event_parts parts = *event;
    parts.body = json_body_of(event->body.bytes, wanted);
    struct json_value value = selector_get(selector, &parts);
    int64_t hash = value.kind == JSON_NULL ? 0 : line_hash(value.text);
    json_body_clear(&parts.body);
    return hash;
}

int64_t line_choose(const struct webhook *webhook, const struct event_parts *event,
                    int64_t key_hash, const struct uuid *delivery)
{
    const struct selector *selector = webhook->order_key;
    if (webhook->ordering != ORDERING_KEY ||
        (selector && selector->kind == SELECT_HEADER && !event->header))
        return LINE_OF_ALL;
    if (selector && selector->kind != SELECT_KEY)
        key_hash = hash_selected(selector, event);
    return key_hash ?: line_hash(span_of(delivery, sizeof *delivery));
}
