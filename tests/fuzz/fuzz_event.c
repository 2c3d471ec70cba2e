/* The input is tried as each form. json-c, a second parser, must agree on an accepted event. */
#include "common/base/json.h"
#include "common/rules/attributes.h"
#include "common/rules/event.h"
#include "tests/fuzz/fuzz.h"

static bool parse(struct event_source source, struct event *event)
{
    GError *error = NULL;
    if (!explained(event_parse(&source, "default", event, &error), &error))
        return false;
    g_assert_true(!*event->id || name_check("id", span_of_text(event->id), NULL));
    g_assert_true(name_check("type", span_of_text(event->type), NULL));
    g_assert_true(name_check("account", span_of_text(event->account), NULL));
    g_assert_true(name_check("content type", span_of_text(event->content_type), NULL));
    g_assert_true(!event->attributes || attributes_are_sound(event->attributes));
    return true;
}

static void compare_with_json_c(const struct event *event)
{
    g_autofree char *text = g_strndup(event->body.data, event->body.size);
    json_tokener *tokener = json_tokener_new_ex(EVENT_MAX_DEPTH + 1);
    g_autoptr(json_object) object = json_tokener_parse_ex(tokener, strchr(text, '{'), -1);
    json_tokener_free(tokener);
    g_assert_nonnull(object);
    if (strstr(text, "\\u0000"))
        return; /* json-c cuts a key there */
    json_object *id = json_object_object_get(object, "id");
    g_assert_nonnull(id);
    if (json_object_is_type(id, json_type_string))
        g_assert_cmpstr(json_object_get_string(id), ==, event->id);
}

static void try_json(struct span bytes)
{
    struct event event;
    if (!parse((struct event_source){.value = bytes}, &event))
        return;
    g_assert_true(span_equal(event.body, bytes));
    if (!*event.id)
        event_give_id(&event, "given");
    struct event again;
    g_assert_true(parse((struct event_source){.value = event.body}, &again));
    g_assert_cmpstr(again.id, ==, event.id);
    compare_with_json_c(&event);
    event_clear(&again);
    event_clear(&event);
}

static void try_glob(const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", 2);
    if (g_strv_length(words) == 2 && strlen(text) < 24 && g_str_is_ascii(text) &&
        !strchr(text, '?'))
        g_assert_true(event_type_matches(words[0], words[1]) ==
                      (bool)g_pattern_match_simple(words[0], words[1]));
}

static void try_cloud_event(struct span bytes, const char *text)
{
    struct event event;
    struct event_source binary = {.ce_id = span_of_text("i"), .ce_type = span_of_text("t")};
    g_autofree char *name = g_strconcat("ce_", text, NULL);
    event_source_add_header(&binary, name, bytes);
    if (parse(binary, &event))
        event_clear(&event);
    if (parse((struct event_source){.value = bytes,
                                    .content_type = span_of_text(EVENT_STRUCTURED_TYPE)},
              &event))
        event_clear(&event);
}

FUZZ
{
    try_cloud_event(bytes, text);
    try_json(bytes);
    try_glob(text);
    struct event event;
    struct span protobuf = span_of_text("application/x-protobuf");
    if (parse((struct event_source){.value = bytes, .content_type = protobuf}, &event))
        event_clear(&event);
    if (parse((struct event_source){.content_type = bytes, .ce_id = bytes, .ce_type = bytes},
              &event))
        event_clear(&event);
}
