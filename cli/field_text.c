#include "cli/field_text.h"

#include "common/json/document.h"

#include <math.h>

char *field_text_flag(const char *name)
{
    GString *flag = g_string_new(NULL);
    for (const char *at = name; *at; at++) {
        if (g_ascii_isupper(*at))
            g_string_append_c(flag, '-');
        g_string_append_c(flag, g_ascii_tolower(*at));
    }
    return g_string_free(flag, FALSE);
}

char *field_text_name(const char *flag)
{
    GString *name = g_string_new(NULL);
    for (const char *at = flag; *at; at++)
        g_string_append_c(name, *at == '-' ? g_ascii_toupper(*++at) : *at);
    return g_string_free(name, FALSE);
}

static json_object *list_of(const char *text)
{
    json_object *list = json_object_new_array();
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    for (char **item = items; *item; item++)
        json_object_array_add(list, json_object_new_string(g_strstrip(*item)));
    return list;
}

static json_object *number_of(const char *text)
{
    gint64 whole = 0;
    if (g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, &whole, NULL))
        return json_object_new_int64(whole);
    char *end = NULL;
    double number = g_ascii_strtod(text, &end);
    return *end || !isfinite(number) ? NULL : json_object_new_double(number);
}

static json_object *flag_of(const char *text)
{
    bool is_true = g_ascii_strcasecmp(text, "true") == 0;
    return is_true || g_ascii_strcasecmp(text, "false") == 0 ? json_object_new_boolean(is_true)
                                                             : NULL;
}

static json_object *object_of(const char *text)
{
    g_autoptr(json_object) value = json_document_of(text);
    return json_object_is_type(value, json_type_object) ? g_steal_pointer(&value) : NULL;
}

static json_object *expect(json_object *value, const char *what, GError **error)
{
    if (!value)
        error_report(error, ERROR_INVALID, "must be %s", what);
    return value;
}

json_object *field_text_parse(enum field_form form, const char *text, GError **error)
{
    switch (form) {
    case FORM_INTEGER:
    case FORM_NUMBER:
        return expect(number_of(text), "a number", error);
    case FORM_FLAG:
        return expect(flag_of(text), "true or false", error);
    case FORM_LIST:
        return list_of(text);
    case FORM_OBJECT:
        return expect(object_of(text), "a JSON object that gives no name twice", error);
    case FORM_JSON:
        return expect(json_document_of(text), "JSON that gives no name twice", error);
    default:
        return json_object_new_string(text);
    }
}
