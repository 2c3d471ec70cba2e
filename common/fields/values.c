#include "common/fields/values.h"

#include "common/base/clock.h"

#include <math.h>

struct span value_span(json_object *given)
{
    if (!json_object_is_type(given, json_type_string))
        return span_of(NULL, 0);
    return span_of(json_object_get_string(given), (size_t)json_object_get_string_len(given));
}

bool value_is_number(json_object *given)
{
    return json_object_is_type(given, json_type_int) ||
           json_object_is_type(given, json_type_double);
}

bool value_text(json_object *given, long max_characters, const char **text, GError **error)
{
    struct span bytes = value_span(given);
    if (!bytes.data)
        return error_set(error, ERROR_INVALID, "must be a string");
    if (!g_utf8_validate_len(bytes.data, bytes.size, NULL))
        return error_set(error, ERROR_INVALID, "must be Unicode text with no NUL");
    if (g_utf8_strlen(bytes.data, -1) > max_characters)
        return error_set(error, ERROR_INVALID, "is longer than %ld characters", max_characters);
    *text = bytes.data;
    return true;
}

bool value_flag(json_object *given, bool *flag, GError **error)
{
    if (!json_object_is_type(given, json_type_boolean))
        return error_set(error, ERROR_INVALID, "must be true or false");
    *flag = json_object_get_boolean(given);
    return true;
}

bool value_integer(json_object *given, int least, int most, int *integer, GError **error)
{
    double number = 0;
    if (!value_number(given, least, most, &number, NULL) || number != floor(number))
        return error_set(error, ERROR_INVALID, "must be a whole number from %d to %d", least, most);
    *integer = (int)number;
    return true;
}

bool value_number(json_object *given, double least, double most, double *number, GError **error)
{
    double found = value_is_number(given) ? json_object_get_double(given) : NAN;
    if (!(found >= least && found <= most))
        return error_set(error, ERROR_INVALID, "must be a number from %.10g to %.10g", least, most);
    *number = found;
    return true;
}

bool value_time(json_object *given, int64_t *instant, GError **error)
{
    const char *text = NULL;
    return value_text(given, sizeof(struct time_text) * 2, &text, error) &&
           time_parse(text, instant, error);
}
