#include "common/config/syntax.h"

#include "common/json/scanner.h"

struct key_check {
    GPtrArray *open_levels; /* a set of keys for each */
    char *repeated;
};

static enum json_step note_key(void *context, const struct json_token *token)
{
    struct key_check *check = context;
    GPtrArray *levels = check->open_levels;
    struct span key = token->text;
    if (token->kind == JSON_OBJECT || token->kind == JSON_ARRAY)
        g_ptr_array_add(levels, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL));
    else if (token->kind == JSON_END)
        g_ptr_array_remove_index(levels, token->depth);
    else if (token->kind == JSON_KEY &&
             !g_hash_table_add(levels->pdata[token->depth - 1], g_strndup(key.data, key.size)))
        check->repeated = g_strndup(key.data, key.size);
    return check->repeated ? JSON_STOP : JSON_GO_ON;
}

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

/* For repeats, and what json-c lets through, such as NaN. */
static bool check_keys(const char *text, GError **error)
{
    g_autoptr(GPtrArray) levels =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    struct key_check check = {levels, NULL};
    struct json_fault fault;
    if (json_scan(span_of_text(text), JSON_ANY_DEPTH, note_key, &check, &fault))
        return true;
    g_autofree char *repeated = check.repeated;
    g_autofree char *problem = repeated ? g_strdup_printf("\"%s\" is given twice", repeated) : NULL;
    return fail_at(text, fault.byte - (fault.byte > 0), problem ? problem : "not valid JSON",
                   error);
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
    else if (check_keys(text, error))
        return g_steal_pointer(&root);
    return NULL;
}
