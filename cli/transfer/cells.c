#include "cli/transfer/cells.h"

#include "cli/field_text.h"
#include "common/json/document.h"

#define OTHER_SEPARATORS ";|"

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static json_object *parse_flag(const char *text, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    if (g_strv_contains((const char *[]){"yes", "y", "1", NULL}, lower))
        return json_object_new_boolean(true);
    if (g_strv_contains((const char *[]){"no", "n", "0", NULL}, lower))
        return json_object_new_boolean(false);
    return field_text_parse(FORM_FLAG, text, error);
}

static json_object *parse_number(const char *text, bool has_decimal_comma, GError **error)
{
    if (strpbrk(text, has_decimal_comma ? ",." : ",") &&
        matches("^[1-9]\\d{0,2}[,.]\\d{3}$", text)) {
        error_report(error, ERROR_INVALID,
                     "%s may or may not have a separator of thousands: write it without one, or "
                     "with another number of decimals",
                     text);
        return NULL;
    }
    g_autofree char *with_point = g_strdelimit(g_strdup(text), ",", '.');
    return field_text_parse(FORM_NUMBER, with_point, error);
}

/* Taken for one name, a;b would silently match no event. */
static json_object *parse_list(const char *text, GError **error)
{
    if (*text == '[')
        return field_text_parse(FORM_JSON, text, error);
    if (strpbrk(text, OTHER_SEPARATORS)) {
        error_report(error, ERROR_INVALID,
                     "must have commas between its items, or be a JSON array if they hold ; or |");
        return NULL;
    }
    json_object *list = json_object_new_array();
    g_auto(GStrv) items = g_strsplit_set(text, ",\r\n", -1);
    for (char **item = items; *item; item++) {
        if (*g_strstrip(*item))
            json_object_array_add(list, json_object_new_string(*item));
    }
    return list;
}

json_object *cell_parse(enum field_form form, const char *text, bool has_decimal_comma,
                        GError **error)
{
    g_autofree char *bare = g_strstrip(g_strdup(text));
    switch (form) {
    case FORM_TEXT:
        return json_object_new_string(text);
    case FORM_FLAG:
        return parse_flag(bare, error);
    case FORM_INTEGER:
    case FORM_NUMBER:
        return parse_number(bare, has_decimal_comma, error);
    case FORM_LIST:
        return parse_list(bare, error);
    default:
        return field_text_parse(form, bare, error);
    }
}

static char *format_list(json_object *list)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    for (size_t i = 0; i < json_object_array_length(list); i++)
        g_string_append_printf(plain, "%s%s", i ? "," : "",
                               json_object_get_string(json_object_array_get_idx(list, i)));
    g_autoptr(json_object) again =
        plain->len ? cell_parse(FORM_LIST, plain->str, false, NULL) : NULL;
    return g_strdup(json_object_equal(again, list) ? plain->str : json_text(list));
}

char *cell_format(enum field_form form, json_object *value)
{
    if (!value)
        return g_strdup("");
    if (form == FORM_LIST && json_object_is_type(value, json_type_array))
        return format_list(value);
    bool is_text = json_object_is_type(value, json_type_string) && form != FORM_JSON;
    return g_strdup(is_text ? json_object_get_string(value) : json_text(value));
}

/* Text that only looks guarded is guarded too, so that it comes back whole. */
static bool needs_guard(const char *text)
{
    text += strspn(text, "' \n");
    return *text && strchr("=+-@\t\r", *text);
}

char *cell_guard(const char *text)
{
    return g_strconcat(needs_guard(text) ? "'" : "", text, NULL);
}

char *cell_unguard(const char *text)
{
    /* ="007" is how people keep a spreadsheet from dropping the zeros. */
    if (*text == '=' && matches("^=\"[^\"]*\"\\z", text))
        return g_strndup(text + 2, strlen(text) - 3);
    return g_strdup(text + (*text == '\'' && needs_guard(text)));
}
