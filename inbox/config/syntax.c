#include "inbox/config/syntax.h"

#include "common/rules/event_json.h"

#include <yajl/yajl_parse.h>

struct scan {
    GPtrArray *open_objects; /* a set of keys for each */
    char *repeated;
};

static int on_open(void *context)
{
    struct scan *scan = context;
    g_ptr_array_add(scan->open_objects,
                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL));
    return true;
}

static int on_key(void *context, const unsigned char *text, size_t size)
{
    struct scan *scan = context;
    GHashTable *keys = scan->open_objects->pdata[scan->open_objects->len - 1];
    if (!g_hash_table_add(keys, g_strndup((const char *)text, size)))
        scan->repeated = g_strndup((const char *)text, size);
    return !scan->repeated;
}

static int on_close(void *context)
{
    struct scan *scan = context;
    g_ptr_array_remove_index(scan->open_objects, scan->open_objects->len - 1);
    return true;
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

/* Only for repeats: json-c has judged the syntax. */
static bool check_keys(const char *text, GError **error)
{
    static const yajl_callbacks callbacks = {
        .yajl_start_map = on_open, .yajl_map_key = on_key, .yajl_end_map = on_close};
    g_autoptr(GPtrArray) open_objects =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    g_autofree char *copy = json_without_lone_first_halves(span_of_text(text));
    struct scan scan = {open_objects, NULL};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &scan);
    yajl_status status =
        yajl_parse(parser, (const unsigned char *)(copy ? copy : text), strlen(text));
    size_t offset = yajl_get_bytes_consumed(parser);
    yajl_free(parser);

    g_autofree char *repeated = scan.repeated;
    g_autofree char *problem = repeated ? g_strdup_printf("\"%s\" is given twice", repeated) : NULL;
    return status == yajl_status_ok ||
           fail_at(text, offset - (offset > 0), problem ? problem : "not valid JSON", error);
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

json_object *syntax_parse(const char *text, GError **error)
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
        fail_at(text, 0, "expected an object, such as {\"sources\": {...}}", error);
    else if (check_keys(text, error))
        return g_steal_pointer(&root);
    return NULL;
}
