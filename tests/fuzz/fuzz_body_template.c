/* The input is a template, a line break and a body. The result is always JSON. */
#include "common/json/document.h"
#include "common/selectors/body_template.h"
#include "tests/fuzz/fuzz.h"

FUZZ
{
    size_t size = strcspn(text, "\n");
    GError *error = NULL;
    g_autoptr(json_object) value = NULL;
    if (!explained(json_document_parse(span_of(text, size), "template", &value, &error), &error))
        return;
    g_autoptr(body_template_t) template =
        body_template_new(value, "template", SELECT_RECORD | SELECT_NAMES, &error);
    if (!explained(template != NULL, &error))
        return;
    g_autoptr(pointer_set_t) set = pointer_set_new();
    body_template_want(template, set);
    struct span body = span_of(bytes.data + size, bytes.size - size);
    struct event_parts event = {.body = json_body_of(body, set), .key = body, .id = text};
    g_autoptr(GBytes) result = body_template_fill(template, &event, &error);
    json_body_clear(&event.body);
    if (!explained(result != NULL, &error))
        return;
    g_auto(json_body_t) again = json_body_of(span_of_bytes(result), set);
    g_assert_true(json_body_check(&again, NULL));
}
