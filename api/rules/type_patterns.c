#include "api/rules/type_patterns.h"

#include "api/rules/input.h"
#include "common/base/text.h"
#include "common/fields/values.h"

#define MOST_PATTERNS 256

char *type_patterns_new(char *const *names)
{
    g_autofree char *lines = g_strjoinv("\n", (char **)names); /* no name holds a line break */
    GString *patterns = g_string_new(NULL);
    for (const char *at = lines; *at; at++) {
        if (strchr("\\%_", *at))
            g_string_append_c(patterns, '\\');
        g_string_append_c(patterns, *at == '*' ? '%' : *at);
    }
    return g_string_free(patterns, FALSE);
}

static bool check_count(size_t count, GError **error)
{
    return (count > 0 && count <= MOST_PATTERNS) ||
           refuse_field(error, "events", "must list 1 to %d names or globs", MOST_PATTERNS);
}

static bool check_name(struct span name, GError **error)
{
    if (!name.data)
        return refuse_field(error, "events", "must hold only strings");
    return name_check("a name", name, error) || refusal_blame(error, "events");
}

bool type_patterns_of_list(char *const *names, char **patterns, GError **error)
{
    if (!*names)
        return true;
    if (!check_count(g_strv_length((char **)names), error))
        return false;
    for (char *const *name = names; *name; name++) {
        if (!check_name(span_of_text(*name), error))
            return false;
    }
    *patterns = type_patterns_new(names);
    return true;
}

bool type_patterns_of_request(json_object *request, char **patterns, GError **error)
{
    json_object *list = input_member(request, "events");
    if (!list)
        return true;
    size_t count = json_object_is_type(list, json_type_array) ? json_object_array_length(list) : 0;
    if (!check_count(count, error))
        return false;
    char *names[MOST_PATTERNS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        struct span name = value_span(json_object_array_get_idx(list, i));
        if (!check_name(name, error))
            return false;
        names[i] = (char *)name.data;
    }
    *patterns = type_patterns_new(names);
    return true;
}
