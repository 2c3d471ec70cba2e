#include "api/rules/versions.h"

/* The first version that honours the field's new value. NULL if any does: a value that stays, or
 * goes back to its default, asks for nothing new. */
static const char *version_needed(const struct field *field, const void *old, const void *object)
{
    if (!field->since && !field->choices)
        return NULL;
    g_autofree char *value = field_get(field, object);
    if (g_strcmp0(value, field->fallback) == 0 || !field_differs(field, old, object))
        return NULL;
    for (const struct field_choice *choice = field->choices; choice && choice->name; choice++) {
        if (choice->since && g_strcmp0(choice->name, value) == 0)
            return choice->since;
    }
    return field->since;
}

bool versions_matter(const struct field_table *table, const void *old, const void *object)
{
    FOR_EACH_FIELD (field, table) {
        if (version_needed(field, old, object))
            return true;
    }
    return false;
}

/* Any replica of the API may be the next to change the row, so each must know the field's rules. */
static bool is_concerned(const struct field *field, const char *role)
{
    return strcmp(role, "api") == 0 || field->read_by & field_reader_named(role);
}

/* A build between two releases has the earlier one's number, and knows its own table. */
static bool is_before(const char *version, const char *needed)
{
    return strverscmp(version, needed) < 0 && strcmp(version, HOOKFLEET_VERSION) != 0;
}

bool versions_check(const struct field_table *table, const void *old, const void *object,
                    const char *process, GError **error)
{
    g_auto(GStrv) words = g_strsplit(process, " ", 3);
    bool is_stated = g_strv_length(words) == 3;
    FOR_EACH_FIELD (field, table) {
        const char *needed = version_needed(field, old, object);
        if (!needed ||
            (is_stated && !(is_before(words[1], needed) && is_concerned(field, words[2]))))
            continue;
        return refuse_conflict(error, field->name,
                               "cannot have this value yet, since an older %s is still running and "
                               "would not honour it; finish the upgrade first",
                               is_stated ? words[2] : "process of hookfleet");
    }
    return true;
}
