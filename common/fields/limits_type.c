/* An account's `limits`. What is stored has every member, so a default that changes later moves no
 * account's limit. */
#include "common/fields/types.h"

#include "common/fields/values.h"
#include "common/json/document.h"

static bool check_member(const char *name, json_object *given, GError **error)
{
    int number = 0;
    bool flag = false;
    if (strcmp(name, "httpsOnly") == 0)
        return !given || value_flag(given, &flag, error);
    if (strcmp(name, "maxConcurrency") == 0)
        return !given || value_integer(given, 1, 10000, &number, error);
    if (strcmp(name, "webhooks") == 0 || strcmp(name, "settingsBytes") == 0)
        return !given || value_integer(given, 0, G_MAXINT32, &number, error);
    return error_set(error, ERROR_INVALID,
                     "is none of webhooks, settingsBytes, maxConcurrency and httpsOnly");
}

static char *check_limits(const struct field *field, json_object *given, GError **error)
{
    if (!json_object_is_type(given, json_type_object)) {
        error_report(error, ERROR_INVALID, "must be an object");
        return NULL;
    }
    g_autoptr(json_object) limits = json_document_of(field->fallback);
    json_object_iter each;
    json_object_object_foreachC(given, each)
    {
        if (!check_member(each.key, each.val, error)) {
            g_prefix_error(error, "has \"%.50s\", which ", each.key);
            return NULL;
        }
        if (value_is_number(each.val))
            json_set_int(limits, each.key, (int64_t)json_object_get_double(each.val));
        else if (each.val)
            json_set_bool(limits, each.key, json_object_get_boolean(each.val));
    }
    return g_strdup(json_text(limits));
}

static void load_limits(const struct field *field, const char *stored, void *member)
{
    type_metadata.load(field, stored, member);
}

static char *store_limits(const struct field *field, const void *member)
{
    return type_metadata.store(field, member);
}

const struct field_type type_limits = {
    .form = FORM_OBJECT,
    .size = sizeof(json_object *),
    .check = check_limits,
    .show = json_document_of,
    .load = load_limits,
    .store = store_limits,
};
