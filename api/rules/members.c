#include "api/rules/members.h"

static bool check_names(const struct field_table *table, json_object *changes, const char *also,
                        GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    if (also)
        g_ptr_array_add(names, (char *)also);
    FOR_EACH_FIELD (field, table) {
        if (field_is_settable(field))
            g_ptr_array_add(names, (char *)field->name);
    }
    g_ptr_array_add(names, NULL);
    return input_allow(changes, (const char *const *)names->pdata, error);
}

static bool apply_one(const struct field *field, void *object, json_object *changes, GError **error)
{
    if (input_has(changes, field->name) &&
        !field_apply(field, object, input_member(changes, field->name), error))
        return refusal_blame(error, field->name);
    if (!(field->traits & FIELD_REQUIRED))
        return true;
    g_autofree char *stored = field_get(field, object);
    return stored || refuse_field(error, field->name, "is required");
}

bool members_apply(const struct field_table *table, void *object, json_object *changes,
                   const char *also, GError **error)
{
    if (!check_names(table, changes, also, error))
        return false;
    FOR_EACH_FIELD (field, table) {
        if (field_is_settable(field) && !apply_one(field, object, changes, error))
            return false;
    }
    return true;
}

void members_drop_read_only(const struct field_table *table, json_object *request)
{
    FOR_EACH_FIELD (field, table) {
        if (field->name && !field_is_settable(field))
            json_object_object_del(request, field->name);
    }
}

void members_add_nulls(const struct field_table *table, json_object *request)
{
    FOR_EACH_FIELD (field, table) {
        if (field_is_settable(field) && !input_has(request, field->name))
            json_object_object_add(request, field->name, NULL);
    }
}
