/* The input is a text with selectors, a line break and a body. Each value that is found is JSON by
 * itself, and is what json-c, a second parser, finds at that pointer. */
#include "common/base/json.h"
#include "common/base/text.h"
#include "common/selectors/selector_text.h"
#include "tests/fuzz/fuzz.h"

#define FILL_LIMIT 200

static json_object *parse_with_json_c(struct span json)
{
    struct span bare = json_skip_lead(json);
    g_autofree char *text = g_strndup(bare.data, bare.size);
    json_tokener *tokener = json_tokener_new_ex((int)json.size + 1);
    json_object *value = json_tokener_parse_ex(tokener, text, -1);
    g_assert_true(json_tokener_get_error(tokener) == json_tokener_success);
    json_tokener_free(tokener);
    return value;
}

static bool find_with_json_c(json_object **value, const struct pointer *pointer)
{
    for (size_t i = 0; i < pointer->depth; i++) {
        const char *step = pointer->steps[i];
        guint64 index = 0;
        if (!json_object_is_type(*value, json_type_array)) {
            if (!json_object_object_get_ex(*value, step, value))
                return false;
        } else if ((*step == '0' && step[1]) ||
                   !g_ascii_string_to_unsigned(step, 10, 0, G_MAXINT, &index, NULL) ||
                   index >= json_object_array_length(*value)) {
            return false;
        } else {
            *value = json_object_array_get_idx(*value, index);
        }
    }
    return true;
}

static void check_number(struct span number)
{
    g_autofree char *text = g_strndup(number.data, number.size);
    double difference = g_ascii_strtod(text, NULL) - 12.5;
    int order = json_number_compare(number, span_of_text("1250e-2"));
    g_assert_true(difference == 0 || (order != 0 && (order > 0) == (difference > 0)));
    g_assert_true(json_number_compare(number, number) == 0);
}

static void check_pointer(struct json_body *body, const struct pointer *pointer)
{
    struct json_value value = json_body_get(body, pointer);
    if (!json_body_check(body, NULL)) {
        g_assert_true(value.kind == JSON_ABSENT);
        return;
    }
    if (value.kind == JSON_NUMBER)
        check_number(value.source);
    /* json-c cuts a key at a NUL, and replaces half of a surrogate pair. */
    if (g_strstr_len(body->bytes.data, (gssize)body->bytes.size, "\\u"))
        return;
    g_autoptr(json_object) document = parse_with_json_c(body->bytes);
    json_object *expected = document;
    g_assert_true(find_with_json_c(&expected, pointer) == (value.kind != JSON_ABSENT));
    if (value.kind == JSON_ABSENT)
        return;
    g_autoptr(json_object) found = parse_with_json_c(value.source);
    g_assert_cmpstr(json_text(found), ==, json_text(expected));
    if (value.kind == JSON_STRING)
        g_assert_true(span_equal(value.text, span_of_text(json_object_get_string(expected))));
    if (value.kind == JSON_ARRAY) {
        g_autoptr(GArray) items = json_array_items(value.source, SIZE_MAX);
        g_assert_true(items->len == json_object_array_length(expected));
    }
}

static void check_results(const struct selector_text *text, struct event_parts *event)
{
    GError *error = NULL;
    char name[NAME_MAX_BYTES + 1];
    if (explained(selector_text_name(text, event, "the id", name, &error), &error))
        g_assert_true(name_check("", span_of_text(name), NULL));
    g_autoptr(GString) filled = g_string_new(NULL);
    explained(selector_text_fill(text, event, FILL_LIMIT, filled, &error), &error);
    g_assert_true(filled->len <= FILL_LIMIT);

    g_autoptr(GString) string = g_string_new(NULL);
    json_append_string(string, span_of(filled->str, filled->len));
    g_auto(json_body_t) again = json_body_of(span_of(string->str, string->len), event->body.wanted);
    g_assert_true(json_body_check(&again, NULL));
}

static void try_text(const char *line, enum braces braces, struct span body)
{
    GError *error = NULL;
    g_autoptr(selector_text_t) text =
        selector_text_parse(line, braces, SELECT_RECORD | SELECT_ID, &error);
    if (!explained(text != NULL, &error))
        return;
    g_autoptr(pointer_set_t) set = pointer_set_new();
    selector_text_want(text, set);
    struct event_parts event = {.body = json_body_of(body, set), .key = body, .topic = "t"};
    for (size_t i = 0; i < text->count; i++) {
        if (text->parts[i].selector && text->parts[i].selector->pointer)
            check_pointer(&event.body, text->parts[i].selector->pointer);
    }
    check_results(text, &event);
    json_body_clear(&event.body);
}

FUZZ
{
    g_autofree char *line = g_strndup(text, strcspn(text, "\n"));
    struct span body = span_of(bytes.data + strlen(line), bytes.size - strlen(line));
    try_text(line, SINGLE_BRACES, body);
    try_text(line, DOUBLE_BRACES, body);
    GError *error = NULL;
    g_autoptr(selector_t) selector = selector_parse(line, SELECT_RECORD, &error);
    explained(selector != NULL, &error);
}
