#include "inbox/rules/form.h"

#include "common/base/json.h"
#include "common/json/pointer_set.h"

#define MEDIA_TYPE "application/x-www-form-urlencoded"

bool form_is_named(const char *content_type)
{
    return content_type && g_ascii_strncasecmp(content_type, MEDIA_TYPE, strlen(MEDIA_TYPE)) == 0 &&
           strchr("; \t", content_type[strlen(MEDIA_TYPE)]);
}

static char *decode(const char *start, const char *end)
{
    if (memchr(start, '\0', end - start))
        return NULL;
    g_autofree char *spaced = g_strdelimit(g_strndup(start, end - start), "+", ' ');
    g_autofree char *text = g_uri_unescape_string(spaced, NULL);
    return text && g_utf8_validate(text, -1, NULL) ? g_steal_pointer(&text) : NULL;
}

static void field_clear(void *data)
{
    struct form_field *field = data;
    g_free(field->name);
    g_free(field->value);
}

static const char *find(const char *start, const char *end, char mark)
{
    const char *found = memchr(start, mark, end - start);
    return found ? found : end;
}

static bool add_field(GArray *fields, const char *start, const char *end, GError **error)
{
    if (fields->len == FORM_MAX_FIELDS)
        return error_set(error, ERROR_TOO_LARGE, "the form has over %d fields", FORM_MAX_FIELDS);
    const char *equals = find(start, end, '=');
    struct form_field field = {decode(start, equals), decode(equals + (equals < end), end)};
    g_array_append_val(fields, field);
    return (field.name && field.value) ||
           error_set(error, ERROR_INVALID, "field %u of the form is not percent-encoded UTF-8 text",
                     fields->len);
}

GArray *form_parse(struct span text, GError **error)
{
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(struct form_field));
    g_array_set_clear_func(fields, field_clear);
    for (size_t at = 0; at < text.size;) {
        const char *start = text.data + at;
        const char *end = find(start, text.data + text.size, '&');
        if (end > start && !add_field(fields, start, end, error))
            return NULL;
        at += end - start + 1;
    }
    return g_steal_pointer(&fields);
}

const char *form_get(const GArray *fields, const char *name)
{
    for (guint i = 0; fields && i < fields->len; i++) {
        const struct form_field *field = &g_array_index(fields, struct form_field, i);
        if (strcmp(field->name, name) == 0)
            return field->value;
    }
    return NULL;
}

static bool is_json_document(const char *text)
{
    g_autoptr(pointer_set_t) nothing = pointer_set_new();
    g_auto(json_body_t) body = json_body_of(span_of_text(text), nothing);
    return json_body_check(&body, NULL) && strchr("{[", *json_skip_lead(body.bytes).data);
}

static void add_member(json_object *object, const struct form_field *field)
{
    json_object *value = json_object_new_string(field->value);
    json_object *earlier = json_object_object_get(object, field->name);
    if (!earlier) {
        json_object_object_add(object, field->name, value);
    } else if (json_object_is_type(earlier, json_type_array)) {
        json_object_array_add(earlier, value);
    } else {
        json_object *list = json_object_new_array();
        json_object_array_add(list, json_object_get(earlier));
        json_object_array_add(list, value);
        json_object_object_add(object, field->name, list);
    }
}

GBytes *form_to_json(const GArray *fields)
{
    const char *payload = fields->len == 1 ? form_get(fields, "payload") : NULL;
    if (payload && is_json_document(payload))
        return g_bytes_new(payload, strlen(payload));
    g_autoptr(json_object) object = json_object_new_object();
    for (guint i = 0; i < fields->len; i++)
        add_member(object, &g_array_index(fields, struct form_field, i));
    const char *text = json_text(object);
    return g_bytes_new(text, strlen(text));
}
