#include "common/config/syntax.h"

#include "common/json/document.h"

static bool fail_at(const char *text, size_t offset, const char *problem, GError **error)
{
    int line = 1;
    int column = 1;
    for (const char *at = text; *at && at < text + offset; at = g_utf8_next_char(at)) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + 1;
    }
    return error_set(error, ERROR_INVALID, "line %d, column %d: %s", line, column, problem);
}

/* Refuses repeats and what json-c lets through, such as NaN, and keeps long numbers exact. */
static json_object *read_strictly(const char *text, GError **error)
{
    json_object *root = NULL;
    struct json_fault fault;
    if (!json_document_read(span_of_text(text), &root, &fault))
        fail_at(text, fault.byte - (fault.byte > 0),
                fault.kind == JSON_STOPPED ? fault.detail : "not valid JSON", error);
    return root;
}

static const char *describe(enum json_tokener_error code, const char *at)
{
    if (code == json_tokener_error_parse_eof)
        return "the file ends before the JSON does";
    if (*at == '/' || *at == '#')
        return "JSON has no comments";
    if (code == json_tokener_error_parse_unexpected && (*at == '}' || *at == ']'))
        return "expected a value; JSON allows no comma after the last one";
    if (*at == '$')
        return "${NAME} must stand inside quotes";
    return json_tokener_error_desc(code);
}

json_object *config_syntax_parse(const char *text, GError **error)
{
    json_tokener *tokener = json_tokener_new();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    g_autoptr(json_object) root = json_tokener_parse_ex(tokener, text, -1);
    enum json_tokener_error code = json_tokener_get_error(tokener);
    size_t end = MIN(json_tokener_get_parse_end(tokener), strlen(text));
    json_tokener_free(tokener);

    if (code != json_tokener_success)
        fail_at(text, end, describe(code, text + end), error);
    else if (!json_object_is_type(root, json_type_object))
        fail_at(text, 0, "expected an object, which starts with {", error);
    else
        return read_strictly(text, error);
    return NULL;
}
