#include "cli/client/fields.h"

#include "cli/options.h"
#include "common/base/clock.h"

#include <math.h>

static char *member_name(const char *option)
{
    GString *name = g_string_new(NULL);
    for (const char *at = option; *at; at++)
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

static json_object *object_of(const char *text)
{
    json_tokener *tokener = json_tokener_new();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    g_autoptr(json_object) value = json_tokener_parse_ex(tokener, text, -1);
    json_tokener_free(tokener);
    return json_object_is_type(value, json_type_object) ? g_steal_pointer(&value) : NULL;
}

/* NULL if the text is not of the type. */
static json_object *value_of(enum field_type type, const char *text)
{
    g_autofree char *upper = g_ascii_strup(text, -1);
    switch (type) {
    case FIELD_UPPER_CASE:
        return json_object_new_string(upper);
    case FIELD_NUMBER:
        return number_of(text);
    case FIELD_BOOL:
        if (strcmp(upper, "TRUE") != 0 && strcmp(upper, "FALSE") != 0)
            return NULL;
        return json_object_new_boolean(*upper == 'T');
    case FIELD_LIST:
        return list_of(text);
    case FIELD_OBJECT:
        return object_of(text);
    default:
        return json_object_new_string(text);
    }
}

static bool read_field(const struct invocation *invocation, const struct field *field,
                       json_object *members, GError **error)
{
    g_autofree char *name = member_name(field->option);
    g_autofree char *secret = NULL;
    if (field->type == FIELD_SECRET && !option_secret(invocation, field->option, &secret, error))
        return false;
    const char *text = secret ? secret : invocation_option(invocation, field->option);
    if (!text)
        return true;

    json_object *value = NULL;
    int64_t instant = 0;
    if (field->type == FIELD_SWITCH) {
        value = json_object_new_boolean(true);
    } else if (*text && field->type == FIELD_TIME) {
        if (!option_time(invocation, field->option, &instant, error))
            return false;
        value = json_object_new_string(time_format(instant).text);
    } else if ((*text || secret) && !(value = value_of(field->type, text))) {
        return error_set(error, ERROR_INVALID, "--%s: must be %s", field->option,
                         field->type == FIELD_NUMBER ? "a number"
                         : field->type == FIELD_BOOL ? "true or false"
                                                     : "a JSON object");
    }
    json_object_object_add(members, name, value);
    return true;
}

json_object *fields_read(const struct invocation *invocation, const struct field *fields,
                         GError **error)
{
    g_autoptr(json_object) members = json_object_new_object();
    for (const struct field *field = fields; field && field->option; field++) {
        if (!read_field(invocation, field, members, error))
            return NULL;
    }
    return g_steal_pointer(&members);
}
