/* A template is kept as its compact JSON, cut at each selector. */
#include "common/selectors/body_template.h"

#include "common/json/document.h"
#include "common/selectors/selector_text.h"

#define ROOM_FOR_VALUES 256

struct gap {
    size_t at; /* in the fixed text */
    struct selector *selector;
    bool is_in_string; /* else it stands for a whole value */
};

struct body_template {
    GString *fixed;
    GArray *gaps;
};

struct template_reader {
    struct body_template *template;
    const char *name;
    unsigned allowed_kinds;
    GError **error;
};

static bool refuse(struct template_reader *reader, const char *place, const char *problem)
{
    return error_set(reader->error, ERROR_INVALID, "%s %s", place, problem);
}

/* As a JSON string has it, without the quotes. */
static void append_escaped(GString *out, struct span text)
{
    size_t start = out->len;
    json_append_string(out, text);
    g_string_truncate(out, out->len - 1);
    g_string_erase(out, (gssize)start, 1);
}

static bool add_string(struct template_reader *reader, json_object *string, const char *place)
{
    struct body_template *template = reader->template;
    const char *content = json_object_get_string(string);
    if (strlen(content) != (size_t)json_object_get_string_len(string))
        return refuse(reader, place, "must not hold \\u0000");
    g_autoptr(GError) mistake = NULL;
    g_autoptr(selector_text_t) text =
        selector_text_parse(content, DOUBLE_BRACES, reader->allowed_kinds, &mistake);
    if (!text)
        return refuse(reader, place, mistake->message);

    const char *quote = selector_text_single(text) ? "" : "\"";
    g_string_append(template->fixed, quote);
    for (size_t i = 0; i < text->count; i++) {
        struct text_part *part = &text->parts[i];
        struct gap gap = {template->fixed->len, g_steal_pointer(&part->selector), *quote};
        if (gap.selector)
            g_array_append_val(template->gaps, gap);
        else
            append_escaped(template->fixed, span_of_text(part->literal));
    }
    g_string_append(template->fixed, quote);
    return template->gaps->len <= BODY_TEMPLATE_MAX_SELECTORS ||
           refuse(reader, reader->name,
                  "has more than " G_STRINGIFY(BODY_TEMPLATE_MAX_SELECTORS) " selectors");
}

static bool add_value(struct template_reader *reader, json_object *value, const char *place,
                      int depth);

static bool add_array(struct template_reader *reader, json_object *array, const char *place,
                      int depth)
{
    GString *fixed = reader->template->fixed;
    g_string_append_c(fixed, '[');
    for (size_t i = 0; i < json_object_array_length(array); i++) {
        g_autofree char *inner = json_place_of_item(place, i);
        g_string_append(fixed, i ? "," : "");
        if (!add_value(reader, json_object_array_get_idx(array, i), inner, depth))
            return false;
    }
    g_string_append_c(fixed, ']');
    return true;
}

static bool add_object(struct template_reader *reader, json_object *object, const char *place,
                       int depth)
{
    GString *fixed = reader->template->fixed;
    const char *separator = "";
    g_string_append_c(fixed, '{');
    json_object_object_foreach(object, key, value)
    {
        g_autofree char *inner = json_place_of_member(place, key);
        if (strstr(key, "{{"))
            return refuse(reader, inner, "has {{ in its name, but only values take selectors");
        g_string_append(fixed, separator);
        json_append_string(fixed, span_of_text(key));
        g_string_append_c(fixed, ':');
        if (!add_value(reader, value, inner, depth))
            return false;
        separator = ",";
    }
    g_string_append_c(fixed, '}');
    return true;
}

static bool add_value(struct template_reader *reader, json_object *value, const char *place,
                      int depth)
{
    enum json_type type = json_object_get_type(value);
    if (type == json_type_string)
        return add_string(reader, value, place);
    if (type != json_type_array && type != json_type_object) {
        g_string_append(reader->template->fixed, json_text(value));
        return true;
    }
    if (depth == BODY_TEMPLATE_MAX_DEPTH)
        return refuse(reader, place,
                      "is nested more than " G_STRINGIFY(BODY_TEMPLATE_MAX_DEPTH) " deep");
    return (type == json_type_array ? add_array : add_object)(reader, value, place, depth + 1);
}

struct body_template *body_template_new(json_object *value, const char *name,
                                        unsigned allowed_kinds, GError **error)
{
    struct body_template *template = g_new(struct body_template, 1);
    template->fixed = g_string_new(NULL);
    template->gaps = g_array_new(FALSE, FALSE, sizeof(struct gap));
    struct template_reader reader = {template, name, allowed_kinds, error};
    bool ok = strlen(json_text(value)) <= BODY_TEMPLATE_MAX_BYTES
                  ? add_value(&reader, value, name, 0)
                  : refuse(&reader, name,
                           "is over the limit of " G_STRINGIFY(BODY_TEMPLATE_MAX_BYTES) " bytes");
    if (!ok)
        g_clear_pointer(&template, body_template_free);
    return template;
}

void body_template_free(struct body_template *template)
{
    if (!template)
        return;
    for (guint i = 0; i < template->gaps->len; i++)
        selector_free(g_array_index(template->gaps, struct gap, i).selector);
    g_array_unref(template->gaps);
    g_string_free(template->fixed, TRUE);
    g_free(template);
}

void body_template_want(const struct body_template *template, struct pointer_set *set)
{
    for (guint i = 0; template && i < template->gaps->len; i++)
        pointer_set_add(set, g_array_index(template->gaps, struct gap, i).selector->pointer);
}

/* What comes from the body is JSON already, and is copied as it was written wherever it can be. */
static void fill_gap(const struct gap *gap, struct event_parts *event, GString *out)
{
    struct json_value value = selector_get(gap->selector, event);
    struct span source = value.source;
    bool is_container = value.kind == JSON_OBJECT || value.kind == JSON_ARRAY;
    if (value.kind == JSON_ABSENT)
        g_string_append(out, gap->is_in_string ? "" : "null");
    else if (!source.data || (gap->is_in_string && is_container))
        (gap->is_in_string ? append_escaped : json_append_string)(out, value.text);
    else if (gap->is_in_string && value.kind == JSON_STRING)
        g_string_append_len(out, source.data + 1, (gssize)source.size - 2);
    else
        g_string_append_len(out, source.data, (gssize)source.size);
}

GBytes *body_template_fill(const struct body_template *template, struct event_parts *event,
                           GError **error)
{
    const GString *fixed = template->fixed;
    g_autoptr(GString) out = g_string_sized_new(fixed->len + ROOM_FOR_VALUES);
    size_t done = 0;
    for (guint i = 0; i < template->gaps->len && out->len <= BODY_TEMPLATE_MAX_RESULT_BYTES; i++) {
        const struct gap *gap = &g_array_index(template->gaps, struct gap, i);
        g_string_append_len(out, fixed->str + done, (gssize)(gap->at - done));
        fill_gap(gap, event, out);
        done = gap->at;
    }
    g_string_append_len(out, fixed->str + done, (gssize)(fixed->len - done));
    if (out->len <= BODY_TEMPLATE_MAX_RESULT_BYTES)
        return g_string_free_to_bytes(g_steal_pointer(&out));
    error_report(error, ERROR_TOO_LARGE, "the template's result is over the limit of 1 MiB");
    return NULL;
}
