/* The type that is one selector. */
#include "common/fields/types.h"

#include "common/fields/values.h"
#include "common/selectors/selector.h"

/* The topic is the same for every event. */
#define KINDS ((SELECT_RECORD | SELECT_NAMES) & ~SELECT_TOPIC)

static char *check_selector(const struct field *field, json_object *given, GError **error)
{
    const char *text = NULL;
    if (!value_text(given, (long)field->most, &text, error))
        return NULL;
    g_autoptr(selector_t) selector = selector_parse(text, KINDS, error);
    return selector ? g_strdup(selector->text) : NULL;
}

static json_object *show_selector(const char *stored)
{
    return json_string_of(span_of_text(stored));
}

/* One that a later release stored keeps its text, and selects the key. */
static void load_selector(const struct field *field G_GNUC_UNUSED, const char *stored, void *member)
{
    struct selector **selector = member;
    g_clear_pointer(selector, selector_free);
    if (stored && !(*selector = selector_parse(stored, KINDS, NULL))) {
        *selector = g_new(struct selector, 1);
        **selector = (struct selector){.kind = SELECT_KEY, .text = g_strdup(stored)};
    }
}

static char *store_selector(const struct field *field G_GNUC_UNUSED, const void *member)
{
    const struct selector *selector = *(struct selector *const *)member;
    return selector ? g_strdup(selector->text) : NULL;
}

const struct field_type type_selector = {
    .form = FORM_TEXT,
    .size = sizeof(struct selector *),
    .check = check_selector,
    .show = show_selector,
    .load = load_selector,
    .store = store_selector,
};
