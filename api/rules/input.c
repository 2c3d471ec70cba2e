#include "api/rules/input.h"

#include "common/base/clock.h"

#include <math.h>
#include <yajl/yajl_parse.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Having this callback makes yajl refuse an integer that does not fit. */
static int on_integer(void *context G_GNUC_UNUSED, long long number G_GNUC_UNUSED)
{
    return 1;
}

static int on_key(void *context G_GNUC_UNUSED, const unsigned char *key, size_t size)
{
    return memchr(key, '\0', size) == NULL;
}

static int on_open(void *depth)
{
    return ++*(int *)depth <= INPUT_MAX_DEPTH;
}

static int on_close(void *depth)
{
    --*(int *)depth;
    return 1;
}

/* json-c takes NaN and single quotes, cuts a name at a NUL and clamps huge integers, silently. */
static bool check_syntax(struct span text, GError **error)
{
    static const yajl_callbacks callbacks = {
        .yajl_integer = on_integer,
        .yajl_map_key = on_key,
        .yajl_start_map = on_open,
        .yajl_end_map = on_close,
        .yajl_start_array = on_open,
        .yajl_end_array = on_close,
    };
    int depth = 0;
    yajl_handle parser = yajl_alloc(&callbacks, NULL, &depth);
    yajl_status status = yajl_parse(parser, (const unsigned char *)text.data, text.size);
    if (status == yajl_status_ok)
        status = yajl_complete_parse(parser);
    if (depth > INPUT_MAX_DEPTH) {
        refusal_report(error, 400, "the body is nested more than %d deep", INPUT_MAX_DEPTH);
    } else if (status == yajl_status_client_canceled) {
        refusal_report(error, 400, "the name of a member holds a NUL");
    } else if (status != yajl_status_ok) {
        unsigned char *why = yajl_get_error(parser, 0, NULL, 0);
        refusal_report(error, 400, "the body is not valid JSON: %s", g_strchomp((char *)why));
        yajl_free_error(parser, why);
    }
    yajl_free(parser);
    return status == yajl_status_ok;
}

static bool check_body(struct span body, GError **error)
{
    if (body.size > INPUT_MAX_BYTES)
        return refuse(error, 413, "the body is %zu bytes long; the limit is %zu", body.size,
                      INPUT_MAX_BYTES);
    if (!g_utf8_validate_len(body.data, body.size, NULL))
        return refuse(error, 400, "the body is not UTF-8 text");
    return check_syntax(body, error);
}

json_object *input_parse(struct span body, GError **error)
{
    const size_t mark = strlen(BYTE_ORDER_MARK);
    if (body.size >= mark && memcmp(body.data, BYTE_ORDER_MARK, mark) == 0)
        body = span_of(body.data + mark, body.size - mark);
    if (body.size == 0)
        return json_object_new_object();
    if (!check_body(body, error))
        return NULL;

    /* json-c counts the innermost value as a level. */
    json_tokener *tokener = json_tokener_new_ex(INPUT_MAX_DEPTH + 1);
    g_autoptr(json_object) value = json_tokener_parse_ex(tokener, body.data, (int)body.size);
    json_tokener_free(tokener);
    if (json_object_is_type(value, json_type_object))
        return g_steal_pointer(&value);
    refusal_report(error, 400, "the body must be a JSON object");
    return NULL;
}

bool input_allow(json_object *object, const char *const *names, GError **error)
{
    json_object_iter member;
    json_object_object_foreachC(object, member)
    {
        if (g_strv_contains(names, member.key))
            continue;
        g_autofree char *known = g_strjoinv(", ", (char **)names);
        return refuse_field(error, member.key, "is not a field here; this takes %s",
                            *known ? known : "none");
    }
    return true;
}

json_object *input_member(json_object *object, const char *name)
{
    return json_object_object_get(object, name);
}

struct span input_span(json_object *value)
{
    if (!json_object_is_type(value, json_type_string))
        return span_of(NULL, 0);
    return span_of(json_object_get_string(value), (size_t)json_object_get_string_len(value));
}

bool input_is_number(json_object *value)
{
    return json_object_is_type(value, json_type_int) ||
           json_object_is_type(value, json_type_double);
}

bool input_text(json_object *object, const char *name, long max_characters, const char **value,
                GError **error)
{
    json_object *member = input_member(object, name);
    if (!member)
        return true;
    struct span text = input_span(member);
    if (!text.data)
        return refuse_field(error, name, "must be a string");
    if (!g_utf8_validate_len(text.data, text.size, NULL))
        return refuse_field(error, name, "must be Unicode text with no NUL");
    if (g_utf8_strlen(text.data, -1) > max_characters)
        return refuse_field(error, name, "is longer than %ld characters", max_characters);
    *value = text.data;
    return true;
}

bool input_bool(json_object *object, const char *name, bool *value, GError **error)
{
    json_object *member = input_member(object, name);
    if (!member)
        return true;
    if (!json_object_is_type(member, json_type_boolean))
        return refuse_field(error, name, "must be true or false");
    *value = json_object_get_boolean(member);
    return true;
}

bool input_int(json_object *object, const char *name, int least, int most, int *value,
               GError **error)
{
    double number = *value;
    if (!input_number(object, name, least, most, &number, NULL) || number != floor(number))
        return refuse_field(error, name, "must be a whole number from %d to %d", least, most);
    *value = (int)number;
    return true;
}

bool input_number(json_object *object, const char *name, double least, double most, double *value,
                  GError **error)
{
    json_object *member = input_member(object, name);
    if (!member)
        return true;
    double number = input_is_number(member) ? json_object_get_double(member) : NAN;
    if (!(number >= least && number <= most))
        return refuse_field(error, name, "must be a number from %.10g to %.10g", least, most);
    *value = number;
    return true;
}

bool input_time(json_object *object, const char *name, int64_t *value, GError **error)
{
    const char *text = NULL;
    if (!input_text(object, name, sizeof(struct time_text) * 2, &text, error))
        return false;
    return !text || time_parse(text, value, error) || refusal_blame(error, name);
}

bool input_has(json_object *object, const char *name)
{
    return json_object_object_get_ex(object, name, NULL);
}
