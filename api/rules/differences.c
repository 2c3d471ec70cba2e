#include "api/rules/differences.h"

#include "common/fields/table.h"
#include "common/rules/url.h"

/* Takes both values. */
static void add_difference(json_object *changes, const char *name, json_object *from,
                           json_object *to)
{
    json_object *change = json_object_new_object();
    json_object_object_add(change, "from", from);
    json_object_object_add(change, "to", to);
    json_object_object_add(changes, name, change);
}

static json_object *shown(const struct field *field, const void *object)
{
    g_autofree char *stored = field_get(field, object);
    return stored && field->traits & FIELD_WRITE_ONLY ? json_object_new_string(MASK)
                                                      : field_show(field, stored);
}

json_object *differences_of_fields(const struct field_table *table, const void *old,
                                   const void *object)
{
    json_object *changes = json_object_new_object();
    FOR_EACH_FIELD (field, table) {
        if (field_is_settable(field) && field_differs(field, old, object))
            add_difference(changes, field->name, shown(field, old), shown(field, object));
    }
    return changes;
}

static json_object *masked_url(const struct webhook *webhook)
{
    g_autofree char *masked = webhook->url ? url_mask_keys(webhook->url) : NULL;
    return masked ? json_object_new_string(masked) : NULL;
}

static void mask_token_url(json_object *changes, const char *side)
{
    json_object *auth = json_object_object_get(json_object_object_get(changes, "auth"), side);
    const char *url = auth ? json_get_text(auth, "tokenUrl") : NULL;
    g_autofree char *masked = url ? url_mask_keys(url) : NULL;
    if (masked)
        json_set_text(auth, "tokenUrl", masked);
}

json_object *differences_of_webhooks(const struct webhook *old, const struct webhook *webhook)
{
    json_object *changes = differences_of_fields(&webhook_fields, old, webhook);
    mask_token_url(changes, "from");
    mask_token_url(changes, "to");
    if (g_strcmp0(old->url, webhook->url) != 0 ||
        g_strcmp0(old->details->url_with_credentials, webhook->details->url_with_credentials) != 0)
        add_difference(changes, "url", masked_url(old), masked_url(webhook));
    return changes;
}

json_object *differences_of_new(json_object *made, const char *const *names)
{
    json_object *changes = json_object_new_object();
    for (; *names; names++) {
        json_object *value = json_object_object_get(made, *names);
        if (value)
            add_difference(changes, *names, NULL, json_object_get(value));
    }
    return changes;
}
