#include "common/selectors/selector_text.h"

#include "common/base/text.h"

struct parser {
    const char *rest;
    const char *opening;
    const char *closing;
    unsigned allowed_kinds;
    GString *literal; /* since the last selector */
    GArray *parts;
    unsigned selector_count;
    unsigned kinds;
};

static void end_literal(struct parser *parser)
{
    if (parser->literal->len)
        g_array_append_vals(parser->parts,
                            &(struct text_part){.literal = g_strdup(parser->literal->str)}, 1);
    g_string_truncate(parser->literal, 0);
}

static bool take_selector(struct parser *parser, GError **error)
{
    const char *start = parser->rest + strlen(parser->opening);
    const char *end = start + strcspn(start, "{}");
    if (end == start && *end == '{')
        return error_set(error, ERROR_INVALID, "has {{, but selectors take single braces here");
    if (!g_str_has_prefix(end, parser->closing))
        return error_set(error, ERROR_INVALID, "has a %s that no %s closes", parser->opening,
                         parser->closing);
    if (++parser->selector_count > SELECTOR_TEXT_MAX_SELECTORS)
        return error_set(error, ERROR_INVALID, "has more than %d selectors",
                         SELECTOR_TEXT_MAX_SELECTORS);
    g_autofree char *inside = g_strndup(start, end - start);
    struct text_part part = {.selector = selector_parse(inside, parser->allowed_kinds, error)};
    if (!part.selector)
        return false;
    end_literal(parser);
    g_array_append_val(parser->parts, part);
    parser->kinds |= part.selector->kind;
    parser->rest = end + strlen(parser->closing);
    return true;
}

static bool take_next(struct parser *parser, enum braces braces, GError **error)
{
    size_t run = 0;
    while (run < 4 && parser->rest[run] == '{')
        run++;
    if (braces == SINGLE_BRACES ? run > 0 : run == 2)
        return take_selector(parser, error);
    if (braces == SINGLE_BRACES && *parser->rest == '}')
        return error_set(error, ERROR_INVALID, "has a } that no { opens");
    g_string_append_len(parser->literal, parser->rest, run == 4 ? 2 : 1);
    parser->rest += run == 4 ? 4 : 1;
    return true;
}

struct selector_text *selector_text_parse(const char *text, enum braces braces,
                                          unsigned allowed_kinds, GError **error)
{
    g_autoptr(GString) literal = g_string_new(NULL);
    struct parser parser = {
        .rest = text,
        .opening = braces == SINGLE_BRACES ? "{" : "{{",
        .closing = braces == SINGLE_BRACES ? "}" : "}}",
        .allowed_kinds = allowed_kinds,
        .literal = literal,
        .parts = g_array_new(FALSE, FALSE, sizeof(struct text_part)),
    };
    bool ok = true;
    while (ok && *parser.rest)
        ok = take_next(&parser, braces, error);
    end_literal(&parser);

    struct selector_text *parsed = g_new(struct selector_text, 1);
    *parsed = (struct selector_text){g_strdup(text), parser.kinds, parser.parts->len, NULL};
    parsed->parts = (struct text_part *)g_array_free(parser.parts, FALSE);
    if (ok)
        return parsed;
    selector_text_free(parsed);
    return NULL;
}

void selector_text_free(struct selector_text *text)
{
    if (!text)
        return;
    for (size_t i = 0; i < text->count; i++) {
        g_free(text->parts[i].literal);
        selector_free(text->parts[i].selector);
    }
    g_free(text->parts);
    g_free(text->text);
    g_free(text);
}

void selector_text_want(const struct selector_text *text, struct pointer_set *set)
{
    for (size_t i = 0; text && i < text->count; i++) {
        if (text->parts[i].selector)
            pointer_set_add(set, text->parts[i].selector->pointer);
    }
}

const struct selector *selector_text_single(const struct selector_text *text)
{
    return text->count == 1 ? text->parts[0].selector : NULL;
}

bool selector_text_fill(const struct selector_text *text, struct event_parts *event, size_t limit,
                        GString *out, GError **error)
{
    for (size_t i = 0; i < text->count; i++) {
        const struct text_part *part = &text->parts[i];
        struct span bytes =
            part->selector ? selector_get(part->selector, event).text : span_of_text(part->literal);
        if (out->len + bytes.size > limit)
            return error_set(error, ERROR_TOO_LARGE, "is over the limit of %zu bytes", limit);
        g_string_append_len(out, bytes.data, (gssize)bytes.size);
    }
    return true;
}

static bool check_found(const struct selector *selector, struct event_parts *event,
                        const char *what, GError **error)
{
    if (selector->pointer && !json_body_check(&event->body, error)) {
        g_prefix_error(error, "%s needs %s, but ", what, selector->text);
        return false;
    }
    enum json_kind kind = selector_get(selector, event).kind;
    return (kind != JSON_ABSENT && kind != JSON_NULL) ||
           error_set(error, ERROR_INVALID, "%s needs %s, which is %s", what, selector->text,
                     kind == JSON_NULL ? "null" : "missing");
}

bool selector_text_name(const struct selector_text *text, struct event_parts *event,
                        const char *what, char *field, GError **error)
{
    for (size_t i = 0; i < text->count; i++) {
        if (text->parts[i].selector && !check_found(text->parts[i].selector, event, what, error))
            return false;
    }
    g_autoptr(GString) name = g_string_new(NULL);
    if (!selector_text_fill(text, event, NAME_MAX_BYTES, name, NULL) ||
        !name_check("", span_of(name->str, name->len), NULL))
        return error_set(error, ERROR_INVALID,
                         "%s, made from %s, is not 1 to %d bytes of printable text", what,
                         text->text, NAME_MAX_BYTES);
    g_strlcpy(field, name->str, NAME_MAX_BYTES + 1);
    return true;
}
