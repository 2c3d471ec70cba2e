#include "common/selectors/selector.h"

#include "common/base/text.h"

#define HEADER_PREFIX "header:"

/* In the order of the kinds' bits. */
static const char *const forms[] = {"/a/pointer", "header:NAME", "key",    "topic",
                                    "id",         "type",        "account"};

static unsigned kind_of(const char *inside)
{
    if (*inside == '/')
        return SELECT_POINTER;
    if (g_str_has_prefix(inside, HEADER_PREFIX))
        return SELECT_HEADER;
    for (unsigned i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (strcmp(inside, forms[i]) == 0)
            return 1U << i;
    }
    return 0;
}

static bool check_kind(const struct selector *selector, unsigned allowed_kinds, GError **error)
{
    if (selector->kind & allowed_kinds)
        return true;
    g_autoptr(GString) known = g_string_new(NULL);
    for (unsigned i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (allowed_kinds & (1U << i))
            g_string_append_printf(known, "%s{%s}", known->len ? ", " : "", forms[i]);
    }
    return error_set(error, ERROR_INVALID, "has %s, which is %s; here the selectors are %s",
                     selector->text, selector->kind ? "not known at this point" : "no selector",
                     known->str);
}

static bool check_header(const struct selector *selector, unsigned allowed_kinds, GError **error)
{
    const char *name = selector->header;
    return !name || !(allowed_kinds & SELECT_NO_OTHER_HEADERS) ||
           g_ascii_strncasecmp(name, "ce_", 3) == 0 || g_ascii_strncasecmp(name, "ce-", 3) == 0 ||
           error_set(error, ERROR_INVALID,
                     "has %s, but here the only headers are a CloudEvent's, such as ce_subject",
                     selector->text);
}

static bool read_argument(struct selector *selector, const char *inside, GError **error)
{
    if (selector->kind == SELECT_HEADER) {
        selector->header = g_strchug(g_strdup(inside + strlen(HEADER_PREFIX)));
        return *selector->header ||
               error_set(error, ERROR_INVALID, "has %s, which names no header", selector->text);
    }
    if (selector->kind != SELECT_POINTER || (selector->pointer = pointer_parse(inside, error)))
        return true;
    g_prefix_error(error, "has %s, which ", selector->text);
    return false;
}

static char *without_braces(const char *text)
{
    char *inside = g_strstrip(g_strdup(text));
    size_t size = strlen(inside);
    if (size >= 2 && inside[0] == '{' && inside[size - 1] == '}')
        inside[0] = inside[size - 1] = ' ';
    return g_strstrip(inside);
}

static bool check_text(const char *inside, GError **error)
{
    if (!*inside)
        return error_set(error, ERROR_INVALID, "has an empty selector; one looks like {/data/id}");
    if (!name_check("", span_of_text(inside), NULL))
        return error_set(error, ERROR_INVALID,
                         "has a selector that is not up to %d bytes of printable text",
                         NAME_MAX_BYTES);
    return !strpbrk(inside, "{}") ||
           error_set(error, ERROR_INVALID, "must be one selector, such as {/data/id}");
}

struct selector *selector_parse(const char *text, unsigned allowed_kinds, GError **error)
{
    g_autofree char *inside = without_braces(text);
    if (!check_text(inside, error))
        return NULL;
    struct selector *selector = g_new0(struct selector, 1);
    selector->kind = kind_of(inside);
    selector->text = g_strconcat("{", inside, "}", NULL);
    if (check_kind(selector, allowed_kinds, error) && read_argument(selector, inside, error) &&
        check_header(selector, allowed_kinds, error))
        return selector;
    selector_free(selector);
    return NULL;
}

void selector_free(struct selector *selector)
{
    if (!selector)
        return;
    g_free(selector->text);
    g_free(selector->pointer);
    g_free(selector->header);
    g_free(selector);
}

static struct span beside_body(const struct selector *selector, const struct event_parts *event)
{
    switch (selector->kind) {
    case SELECT_HEADER:
        return event->header ? event->header(event->header_context, selector->header)
                             : span_of(NULL, 0);
    case SELECT_KEY:
        return event->key;
    case SELECT_TOPIC:
        return span_of_text(event->topic);
    case SELECT_ID:
        return span_of_text(event->id);
    case SELECT_TYPE:
        return span_of_text(event->type);
    default:
        return span_of_text(event->account);
    }
}

struct json_value selector_get(const struct selector *selector, struct event_parts *event)
{
    if (selector->pointer)
        return json_body_get(&event->body, selector->pointer);
    struct span text = beside_body(selector, event);
    return (struct json_value){.kind = text.data ? JSON_STRING : JSON_ABSENT, .text = text};
}
