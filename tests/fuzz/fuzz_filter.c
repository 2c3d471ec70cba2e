/* The input is a filter, a line break and a body. A filter gives the same answer after it has been
 * stored as text, and `not` gives the other. */
#include "common/json/document.h"
#include "common/selectors/filter.h"
#include "tests/fuzz/fuzz.h"

#define KINDS (SELECT_RECORD | SELECT_NAMES)

static bool matches(const struct filter *filter, struct span body)
{
    g_autoptr(pointer_set_t) set = pointer_set_new();
    filter_want(filter, set);
    struct event_parts event = {.body = json_body_of(body, set), .key = body, .type = "a.b"};
    bool answer = filter_matches(filter, &event);
    json_body_clear(&event.body);
    return answer;
}

static struct filter *parse(struct span text, char **stored)
{
    GError *error = NULL;
    g_autoptr(json_object) value = NULL;
    if (!explained(json_document_parse(text, "filter", &value, &error), &error))
        return NULL;
    if (stored)
        *stored = g_strdup(json_text(value));
    struct filter *filter = filter_new(value, "filter", KINDS, &error);
    explained(filter != NULL, &error);
    return filter;
}

FUZZ
{
    size_t size = strcspn(text, "\n");
    struct span body = span_of(bytes.data + size, bytes.size - size);
    g_autofree char *stored = NULL;
    g_autoptr(filter_t) filter = parse(span_of(text, size), &stored);
    if (!filter)
        return;
    g_autoptr(filter_t) again = parse(span_of_text(stored), NULL);
    g_assert_true(again && matches(again, body) == matches(filter, body));
    g_autofree char *negated = g_strdup_printf("{\"not\":%s}", stored);
    g_autoptr(filter_t) opposite = parse(span_of_text(negated), NULL);
    g_assert_true(!opposite || matches(opposite, body) != matches(filter, body));
}
