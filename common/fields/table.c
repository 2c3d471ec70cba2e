#include "common/fields/table.h"

const struct field *field_named(const struct field_table *table, const char *name)
{
    FOR_EACH_FIELD (field, table) {
        if (g_strcmp0(field->name, name) == 0)
            return field;
    }
    return NULL;
}

bool field_is_settable(const struct field *field)
{
    return field->name && !(field->traits & (FIELD_READ_ONLY | FIELD_BY_DATABASE));
}

enum field_reader field_reader_named(const char *role)
{
    if (strcmp(role, "producer") == 0)
        return BY_PRODUCER;
    return strcmp(role, "dispatcher") == 0 ? BY_DISPATCHER : 0;
}

/* NULL if the object lacks the part that holds it. */
static void *member_of(const struct field *field, const void *object)
{
    char *holder = (char *)object;
    if (field->place.part)
        memcpy(&holder, holder + field->place.part, sizeof holder);
    return holder ? holder + field->place.offset : NULL;
}

char *field_get(const struct field *field, const void *object)
{
    return field->type->store(field, member_of(field, object));
}

void field_set(const struct field *field, void *object, const char *stored)
{
    field->type->load(field, stored, member_of(field, object));
}

bool field_differs(const struct field *field, const void *a, const void *b)
{
    g_autofree char *of_a = field_get(field, a);
    g_autofree char *of_b = field_get(field, b);
    return g_strcmp0(of_a, of_b) != 0;
}

bool fields_differ(const struct field_table *table, const void *a, const void *b)
{
    FOR_EACH_FIELD (field, table) {
        if (field_differs(field, a, b))
            return true;
    }
    return false;
}

bool field_apply(const struct field *field, void *object, json_object *given, GError **error)
{
    g_autofree char *stored = given ? field->type->check(field, given, error) : NULL;
    if (given && !stored)
        return false;
    field_set(field, object, given ? stored : field->fallback);
    return true;
}

json_object *field_show(const struct field *field, const char *stored)
{
    return stored ? field->type->show(stored) : NULL;
}

void fields_set_defaults(const struct field_table *table, void *object)
{
    FOR_EACH_FIELD (field, table)
        field_set(field, object, field->fallback);
}

void fields_copy(const struct field_table *table, const void *from, void *to)
{
    FOR_EACH_FIELD (field, table) {
        g_autofree char *stored = field_get(field, from);
        field_set(field, to, stored);
    }
}

void fields_clear(const struct field_table *table, void *object)
{
    FOR_EACH_FIELD (field, table) {
        if (member_of(field, object))
            field_set(field, object, NULL);
    }
}

void fields_show(const struct field_table *table, const void *object, json_object *out)
{
    FOR_EACH_FIELD (field, table) {
        if (!field->name || field->traits & FIELD_WRITE_ONLY)
            continue;
        g_autofree char *stored = field_get(field, object);
        json_object_object_add(out, field->name, field_show(field, stored));
    }
}
