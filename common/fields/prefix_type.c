/* What the names of the signature's headers start with: one prefix, or a list. */
#include "common/fields/types.h"

#include "common/fields/values.h"

#define PREFIX_MAX_BYTES 50

static bool is_prefix(struct span text)
{
    return text.size > 0 && text.size <= PREFIX_MAX_BYTES &&
           strspn(text.data, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-") == text.size &&
           text.data[0] != '-' && text.data[text.size - 1] != '-';
}

static bool add_prefix(GPtrArray *prefixes, json_object *given, GError **error)
{
    struct span text = value_span(given);
    if (!is_prefix(text))
        return error_set(error, ERROR_INVALID,
                         "must be a word such as svix, or a list of them: up to %d letters and "
                         "digits, with - only between them",
                         PREFIX_MAX_BYTES);
    g_autofree char *prefix = g_ascii_strdown(text.data, -1);
    if (g_ptr_array_find_with_equal_func(prefixes, prefix, g_str_equal, NULL))
        return error_set(error, ERROR_INVALID, "lists %s twice", prefix);
    g_ptr_array_add(prefixes, g_steal_pointer(&prefix));
    return true;
}

static char *check_prefixes(const struct field *field, json_object *given, GError **error)
{
    bool is_list = json_object_is_type(given, json_type_array);
    size_t count = is_list ? json_object_array_length(given) : 1;
    if (count == 0 || count > (size_t)field->most) {
        error_report(error, ERROR_INVALID, "must list 1 to %.0f prefixes", field->most);
        return NULL;
    }
    g_autoptr(GPtrArray) prefixes = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++) {
        if (!add_prefix(prefixes, is_list ? json_object_array_get_idx(given, i) : given, error))
            return NULL;
    }
    g_ptr_array_add(prefixes, NULL);
    return g_strjoinv(",", (char **)prefixes->pdata);
}

static json_object *show_prefixes(const char *stored)
{
    if (!strchr(stored, ','))
        return json_object_new_string(stored);
    json_object *list = json_object_new_array();
    g_auto(GStrv) prefixes = g_strsplit(stored, ",", -1);
    for (char **prefix = prefixes; *prefix; prefix++)
        json_object_array_add(list, json_object_new_string(*prefix));
    return list;
}

static void load_prefixes(const struct field *field, const char *stored, void *member)
{
    GStrv *prefixes = member;
    g_strfreev(*prefixes);
    bool is_default = !stored || !*stored || strcmp(stored, field->fallback) == 0;
    *prefixes = is_default ? NULL : g_strsplit(stored, ",", -1);
}

static char *store_prefixes(const struct field *field, const void *member)
{
    GStrv prefixes = *(const GStrv *)member;
    return prefixes ? g_strjoinv(",", prefixes) : g_strdup(field->fallback);
}

const struct field_type type_prefixes = {
    .form = FORM_LIST,
    .size = sizeof(GStrv),
    .check = check_prefixes,
    .show = show_prefixes,
    .load = load_prefixes,
    .store = store_prefixes,
    .select_sql = "array_to_string(@, ',')",
    .write_sql = "string_to_array(@, ',')",
};
