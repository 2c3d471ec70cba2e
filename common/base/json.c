#include "common/base/json.h"

#include "common/base/clock.h"

const char *json_text(json_object *value)
{
    return json_object_to_json_string_ext(value,
                                          JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);
}

json_object *json_string_of(struct span bytes)
{
    if (!bytes.data)
        return NULL;
    g_autofree char *valid = g_utf8_make_valid(bytes.data, (gssize)bytes.size);
    return json_object_new_string(valid);
}

void json_set_text(json_object *object, const char *key, const char *text)
{
    json_object_object_add(object, key, json_string_of(span_of_text(text)));
}

void json_set_int(json_object *object, const char *key, int64_t number)
{
    json_object_object_add(object, key, json_object_new_int64(number));
}

void json_set_bool(json_object *object, const char *key, bool flag)
{
    json_object_object_add(object, key, json_object_new_boolean(flag));
}

void json_set_time(json_object *object, const char *key, int64_t instant)
{
    json_set_text(object, key, instant ? time_format(instant).text : NULL);
}

void json_set_bytes(json_object *object, const char *key, struct span bytes)
{
    if (!bytes.data || g_utf8_validate_len(bytes.data, bytes.size, NULL)) {
        json_object_object_add(object, key, json_string_of(bytes));
        return;
    }
    g_autofree char *other_key = g_strconcat(key, "Base64", NULL);
    g_autofree char *encoded = g_base64_encode((const guchar *)bytes.data, bytes.size);
    json_set_text(object, other_key, encoded);
}

const char *json_get_text(json_object *object, const char *key)
{
    return json_object_get_string(json_object_object_get(object, key));
}

GBytes *json_get_bytes(json_object *object, const char *key)
{
    json_object *text = json_object_object_get(object, key);
    if (json_object_is_type(text, json_type_string))
        return g_bytes_new(json_object_get_string(text), json_object_get_string_len(text));
    g_autofree char *other_key = g_strconcat(key, "Base64", NULL);
    json_object *encoded = json_object_object_get(object, other_key);
    if (!json_object_is_type(encoded, json_type_string))
        return NULL;
    gsize size = 0;
    guchar *bytes = g_base64_decode(json_object_get_string(encoded), &size);
    return g_bytes_new_take(bytes, size);
}
